"""Health, readiness and metrics."""

from asyncio import to_thread
from collections.abc import Iterator

from dishka.integrations.litestar import FromDishka, inject
from litestar import MediaType, Response, get
from litestar.openapi import ResponseSpec
from litestar.types import ControllerRouterHandler
from msgspec import Struct
from prometheus_client import generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.registry import Collector
from prometheus_client.utils import floatToGoString

from application.archive import Archive
from application.queries.operation import DURATION_BUCKETS, Operation
from application.readiness import CheckReadiness, Readiness
from domain.access import Escopo
from entrypoints.web import security

TAGS = ["Operação"]


class Health(Struct):
    status: str


@get("/health", opt=security.OPEN, tags=TAGS, summary="O processo está vivo")
async def health() -> Health:
    return Health("ok")


@get(
    "/health/ready",
    opt=security.OPEN,
    tags=TAGS,
    summary="O estado de cada dependência",
    responses={503: ResponseSpec(Readiness, False, description="Um envio não seria aceito agora")},
)
@inject
async def ready(check: FromDishka[CheckReadiness]) -> Response[Readiness]:
    readiness = await to_thread(check)
    return Response(readiness, status_code=200 if readiness.pronto else 503)


@get(
    "/metrics", opt=security.allow(Escopo.LEITURA), tags=TAGS, summary="Métricas Prometheus", media_type=MediaType.TEXT
)
@inject
async def metrics(operation: FromDishka[Operation], archive: FromDishka[Archive]) -> str:
    return (await to_thread(generate_latest, _Metrics(operation, archive))).decode()


class _Metrics(Collector):
    """All come from PostgreSQL, so every API process gives the same, and none is lost with a worker."""

    def __init__(self, operation: Operation, archive: Archive) -> None:
        self._operation = operation
        self._archive = archive

    def collect(self) -> Iterator[Metric]:
        figures, storage = self._operation.figures(), self._archive.state()
        for name, meaning, member in (
            ("xls_queue_depth", "Workbooks in PENDENTE", "pending"),
            ("xls_oldest_pending_seconds", "How long the oldest of them has waited", "oldest_pending_seconds"),
            ("xls_running_jobs", "Workbooks in PROCESSANDO", "running"),
            ("xls_failed_jobs", "Workbooks that are in ERRO now", "failed"),
        ):
            gauge = GaugeMetricFamily(name, meaning, labels=["tipo"])
            for backlog in figures.backlog:
                gauge.add_metric([backlog.tipo], getattr(backlog, member))
            yield gauge

        outcomes = CounterMetricFamily("xls_outcomes", "Loads that have ended", labels=["tipo", "status"])
        durations = HistogramMetricFamily("xls_duration_seconds", "From claim to commit", labels=["tipo", "status"])
        for loads in figures.durations:
            outcomes.add_metric([loads.tipo, loads.status], loads.at_most[-1])
            buckets = list(zip(map(floatToGoString, DURATION_BUCKETS), loads.at_most, strict=True))
            durations.add_metric([loads.tipo, loads.status], buckets, loads.seconds)
        yield from (outcomes, durations)

        yield GaugeMetricFamily("xls_unsent_notifications", "Complete lotes not yet told", figures.unsent_notifications)
        missing = GaugeMetricFamily(
            "xls_missing_copies", "Copies that the storage mode wants and lacks", labels=["side"]
        )
        missing.add_metric(["postgres"], storage.missing_in_postgres)
        missing.add_metric(["garage"], storage.missing_in_garage)
        yield missing


ROUTES: list[ControllerRouterHandler] = [health, ready, metrics]
