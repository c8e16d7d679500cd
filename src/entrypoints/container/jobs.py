"""Wiring."""

from dishka import Provider, Scope

provider = Provider(scope=Scope.APP)
