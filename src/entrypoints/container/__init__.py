"""The composition root: which adapter stands behind each port. Nothing is built until it is asked for."""

from dishka import AsyncContainer, Container, Provider, make_async_container, make_container

from entrypoints.settings import Settings


def build(settings: Settings, *overrides: Provider) -> Container:
    """For the worker and the commands."""
    return make_container(*_providers(), *overrides, context={Settings: settings})


def build_async(settings: Settings, *overrides: Provider) -> AsyncContainer:
    """For the web application."""
    return make_async_container(*_providers(), *overrides, context={Settings: settings})


def _providers() -> list[Provider]:
    # Imported late: a load's child process needs few of them, and each costs it time and memory.
    from entrypoints.container import access, bi, intake, jobs, loading, samples

    return [module.provider for module in (intake, loading, jobs, access, bi, samples)]
