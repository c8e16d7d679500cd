"""The process that reads workbooks. Its memory counts against every load, so it imports only what a load needs."""

from dishka import Provider, Scope, make_container

from adapters.child_runner import serve
from adapters.postgres.mappings import PostgresMappings
from application.archive import Archive
from application.load import LoadWorkbook
from application.ports.mappings import Mappings
from application.recover import log_fields
from domain.attempts import Interrupted, Setback
from domain.errors import Refusal
from domain.job import Claim, Outcome
from entrypoints import logs
from entrypoints.container import intake, loading
from entrypoints.settings import Settings


def main() -> None:
    logs.configure()
    mappings = Provider(scope=Scope.APP)
    mappings.provide(PostgresMappings, provides=Mappings)
    context = {Settings: Settings.from_env()}
    container = make_container(intake.provider, loading.provider, mappings, context=context, skip_validation=True)
    archive, load = container.get(Archive), container.get(LoadWorkbook)

    def run(claim: Claim) -> Outcome:
        logs.label(log_fields(claim))
        try:
            with archive.fetch(claim.processamento_id) as content:
                return load.run(claim, content)
        except Refusal:
            raise Interrupted(Setback.NO_COPY) from None

    serve(run, load.rehearse)
    container.close()


if __name__ == "__main__":
    main()
