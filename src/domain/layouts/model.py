"""The vocabulary in which layouts are declared."""

from enum import Enum, StrEnum, auto

from msgspec import Struct

from domain.tipo import TipoArquivo

SEQUENCE = "sequencia"
"""The key column that numbers, in sheet order, the rows whose other key columns are equal."""


class Kind(StrEnum):
    """How a cell is read."""

    TEXT = auto()
    NAME = auto()
    CODE = auto()
    INVOICE = auto()
    """A code that loses its dots first."""
    NUMBER = auto()
    DATE = auto()
    INVOICE_DATE = auto()
    """A date that cannot be later than the day after the upload."""
    MONTH = auto()
    DOCUMENT = auto()
    """CPF or CNPJ."""
    CNPJ = auto()
    CEP = auto()
    DEGREES = auto()


class Need(Enum):
    OPTIONAL = auto()
    COLUMN = auto()
    """The header must be there; a cell may be empty."""
    CELL = auto()


class Field(Struct, frozen=True):
    """One column of a sheet."""

    column: str
    """A column of the layout's table; or `register.column`; or `nested column.member`."""
    kind: Kind
    headers: tuple[str, ...]
    """The first is the one that templates and messages use."""
    need: Need = Need.OPTIONAL
    default: str = ""
    """Stands for an absent column or an empty cell. A field with no headers always has it."""
    amount: bool = False
    """Whether its sum means something to hold against the ERP."""


class Table(Struct, frozen=True):
    name: str
    key: tuple[str, ...]


class Register(Struct, frozen=True):
    """A table of names that a layout feeds on the side, from the fields named after it."""

    table: Table
    by: str
    """The layout's column that holds the register's key."""


class Nested(Struct, frozen=True):
    """A JSON column that gathers, from all the rows of one key, the fields named after it."""

    column: str
    sorted_by: str


class Guard(Struct, frozen=True):
    """How many removals are too many: more than `rows`, and more than `percent` of what is stored."""

    rows: int
    percent: int
    per_group: bool
    """Judged per group (on each day, and over its period), or else per date across the groups."""


class Scope(Struct, frozen=True):
    """Which part of a table a workbook speaks for."""

    group: str | None
    date: str | None
    continuous: bool = False
    """Each group's days from first to last, rather than only the dates listed."""
    item: tuple[str, ...] = ()
    """With the date, what identifies an invoice, a goal or a quota: the scope of a load without removals."""
    guard: Guard | None = None
    """`None` where nothing is ever removed."""
    shared: bool = False
    """Another source writes the same rows: each removes only its own, and yields to the other's later items."""
    spared: tuple[str, str] | None = None
    """Rows with this value in this column are never removed."""


class Layout(Struct, frozen=True):
    """The columns of one kind of sheet, and what they do to a table."""

    source: str
    """Uploads of one source replace and outrank each other."""
    title: str
    """The sheet's name in templates."""
    table: Table
    fields: tuple[Field, ...]
    scope: Scope
    registers: tuple[Register, ...] = ()
    nested: Nested | None = None
    public: bool = False
    """The sender cannot correct it: a bad optional cell is a warning, and the first row of a key stands."""
    feeds: Table | None = None
    """The table that is derived from this one and from another source."""
    situation: Field = Field("situacao", Kind.TEXT, ("Situação",))
    """Any sheet may have it, to mark cancelled rows. It is not stored."""

    @property
    def sought(self) -> tuple[Field, ...]:
        """All that a header may name."""
        return (*self.fields, self.situation)

    @property
    def target(self) -> Table:
        """The data table in which its rows end up."""
        return self.feeds or self.table


class Profile(Struct, frozen=True):
    """All that is particular to a tipo, but for its detection rule."""

    tipo: TipoArquivo
    label: str
    file_name: str
    """A name under which it is detected."""
    layouts: tuple[Layout, ...]
    """The first is the main one, which some sheet must have."""
    lane: str
    """Its main table: one load of a lane runs at a time."""
    follows: bool = False
    """Inside a lote it is loaded after the other tipos of its lane."""
    prevails: bool = False
    """It outranks even later uploads of its source that do not prevail, on all but its own last day."""
