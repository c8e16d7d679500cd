"""Wires credentials, links, mappings and the administrator's actions."""

from dishka import Provider, Scope

from adapters.firebase import FirebaseIdentities
from adapters.postgres.administration import PostgresAdministration
from adapters.postgres.credentials import PostgresKeys, PostgresLinks, PostgresSessions
from adapters.postgres.interventions import PostgresInterventions
from adapters.postgres.mappings import PostgresMappings
from adapters.postgres.trail import PostgresAccessLog
from application.administer import Administer
from application.keys import KeyRing
from application.links import ShareLotes
from application.mappings import EditMappings
from application.ports.access import AccessLog, Identities, Keys, Links, Sessions
from application.ports.interventions import Interventions
from application.ports.mappings import Mappings
from application.queries.administration import Administration
from application.sessions import Authenticate, IssueSignInLink, LogDownload, SignIn
from domain.access import Roles
from entrypoints.settings import Settings

provider = Provider(scope=Scope.APP)
provider.provide(PostgresKeys, provides=Keys)
provider.provide(PostgresSessions, provides=Sessions)
provider.provide(PostgresLinks, provides=Links)
provider.provide(PostgresAccessLog, provides=AccessLog)
provider.provide(PostgresMappings, provides=Mappings)
provider.provide(PostgresInterventions, provides=Interventions)
provider.provide(PostgresAdministration, provides=Administration)
provider.provide_all(Administer, EditMappings, IssueSignInLink, KeyRing, LogDownload, ShareLotes, SignIn)


@provider.provide
def identities(settings: Settings) -> Identities:
    return FirebaseIdentities(settings.firebase_project_id, settings.firebase_jwks_url)


@provider.provide
def authenticate(settings: Settings, keys: Keys, sessions: Sessions) -> Authenticate:
    roles = Roles(settings.auth_admins, settings.auth_operadores, settings.auth_leitores)
    return Authenticate(keys, sessions, roles, settings.bi_comercial_xls_api_token)
