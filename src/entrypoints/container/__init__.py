"""The composition root: which adapter stands behind each port. Nothing is built until it is asked for."""

from dishka import AsyncContainer, Container, Provider, make_async_container, make_container

from entrypoints.container import access, bi, intake, jobs, loading, samples
from entrypoints.settings import Settings

PROVIDERS = (intake.provider, loading.provider, jobs.provider, access.provider, bi.provider, samples.provider)


def build(settings: Settings, *overrides: Provider) -> Container:
    """For the worker, its children and the commands."""
    return make_container(*PROVIDERS, *overrides, context={Settings: settings}, skip_validation=True)


def build_async(settings: Settings, *overrides: Provider) -> AsyncContainer:
    """For the web application."""
    return make_async_container(*PROVIDERS, *overrides, context={Settings: settings}, skip_validation=True)
