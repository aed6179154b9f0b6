"""The store, as its users see it: one object per group of tables."""

from veilway_platform.billing.budgets import Budgets
from veilway_platform.billing.usage import UsageBook
from veilway_platform.face.store.calibrations import Calibrations
from veilway_platform.face.store.templates import Templates
from veilway_platform.keys import Key
from veilway_platform.locate.store.drafts import Drafts
from veilway_platform.locate.store.sites import Sites
from veilway_platform.locate.store.venues import Venues
from veilway_platform.people.store import People
from veilway_platform.providers.directory import Providers
from veilway_platform.quote.store import Reports
from veilway_platform.session.store import Sessions
from veilway_platform.settings import Settings
from veilway_platform.statistics.store import Rounds
from veilway_platform.store.api_keys import ApiKeys
from veilway_platform.store.audit import AuditTrail
from veilway_platform.store.database import Database
from veilway_platform.store.demands import Demands
from veilway_platform.store.devices import Devices
from veilway_platform.store.epoch import Epochs
from veilway_platform.store.ledger import Ledger
from veilway_platform.store.tenants import Tenants
from veilway_platform.store.visits import Visits


class Store:
    def __init__(self, database: Database, master: Key, settings: Settings) -> None:
        self.database = database
        self.tenants = Tenants(database)
        self.api_keys = ApiKeys(database)
        self.visits = Visits(database, self.api_keys, settings)
        self.audit = AuditTrail(database)
        self.devices = Devices(database)
        self.people = People(database)
        self.epochs = Epochs(database, master)
        self.ledger = Ledger(database, self.epochs)
        self.demands = Demands(database, settings)
        self.calibrations = Calibrations(database)
        self.templates = Templates(database)
        self.providers = Providers(database)
        self.reports = Reports(database)
        self.rounds = Rounds(database)
        self.sessions = Sessions(database)
        self.sites = Sites(database)
        self.budgets = Budgets(database)
        self.usage = UsageBook(database)
        self.venues = Venues(database, settings)
        self.drafts = Drafts(database, self.venues, self.sites)
