"""The record of where each workbook is, and the bytes that PostgreSQL holds itself."""

import struct
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import count
from uuid import UUID

from psycopg import Connection

from adapters.postgres.database import Database
from application.content import Content
from application.ports.archive import Census, Copies, Location

_SLICE = 1024 * 1024
_SINGLE = "(arquivo_bytes IS NULL) <> (objeto_chave IS NULL)"

Field = bytes | Content | None
"""A value in PostgreSQL's binary format."""


def copy_rows(connection: Connection, target: str, rows: Iterable[Sequence[Field]]) -> None:
    """`COPY` in binary, framed here because psycopg can send a value only from memory, whole."""
    with connection.cursor().copy(f"COPY {target} FROM STDIN (FORMAT binary)") as copy:
        copy.write(b"PGCOPY\n\xff\r\n\0" + bytes(8))
        for row in rows:
            framed = struct.pack("!h", len(row))
            for field in row:
                if isinstance(field, Content):
                    copy.write(framed + struct.pack("!i", field.size))
                    framed = b""
                    for chunk in field.chunks():
                        copy.write(chunk)
                else:
                    framed += struct.pack("!i", -1) if field is None else struct.pack("!i", len(field)) + field
            copy.write(framed)
        copy.write(struct.pack("!h", -1))


def lock_checksums(connection: Connection, checksums: Iterable[str]) -> None:
    """Until the transaction ends, nobody else accepts these workbooks or deletes their objects."""
    connection.execute(
        "SELECT pg_advisory_xact_lock(hashtextextended(checksum, 0)) FROM unnest(%s::text[]) checksum",
        [sorted(checksums)],
    )


class PostgresVault:
    def __init__(self, database: Database) -> None:
        self._database = database

    def copies(self, processamento_id: int) -> Copies | None:
        return next(iter(self._select("id = %s", processamento_id)), None)

    def single(self) -> Iterator[Copies]:
        return self._walk(_SINGLE)

    def held(self) -> Iterator[Copies]:
        return self._walk("arquivo_bytes IS NOT NULL")

    def _walk(self, condition: str) -> Iterator[Copies]:
        last = 0
        while page := self._select(f"{condition} AND id > %s", last):
            yield from page
            last = page[-1].id

    def _select(self, condition: str, id: int) -> list[Copies]:
        with self._database.connection() as connection:
            rows = connection.execute(
                f"""SELECT id, checksum_sha256, recebido_em::date, arquivo_bytes IS NOT NULL,
                    objeto_bucket, objeto_chave
                FROM xls_processamento WHERE {condition} ORDER BY id LIMIT 20""",
                [id],
            )
            return [
                Copies(id, checksum, received, held, Location(bucket, key) if key else None)
                for id, checksum, received, held, bucket, key in rows
            ]

    def locations(self) -> list[Location]:
        with self._database.connection() as connection:
            query = "SELECT objeto_bucket, objeto_chave FROM xls_processamento WHERE objeto_chave IS NOT NULL"
            return [Location(*row) for row in connection.execute(query)]

    def census(self) -> Census:
        with self._database.connection() as connection:
            [row] = connection.execute(
                f"""SELECT (SELECT coalesce(sum(total), 0)::bigint FROM xls_contagem),
                    count(*) FILTER (WHERE objeto_chave IS NULL),
                    count(*) FILTER (WHERE objeto_chave IS NOT NULL)
                FROM xls_processamento WHERE {_SINGLE}"""
            )
        return Census(*row)

    def read(self, processamento_id: int) -> Iterator[bytes]:
        with self._database.connection() as connection:
            for start in count(1, _SLICE):
                row = connection.execute(
                    "SELECT substring(arquivo_bytes FROM %s FOR %s) FROM xls_processamento WHERE id = %s",
                    [start, _SLICE, processamento_id],
                    binary=True,
                ).fetchone()
                yield (chunk := (row and row[0]) or b"")
                if len(chunk) < _SLICE:
                    return

    def write(self, processamento_id: int, content: Content) -> None:
        with self._database.transaction() as connection:
            connection.execute(
                "CREATE TEMPORARY TABLE xls_bytes (value bytea STORAGE EXTERNAL) ON COMMIT DROP",
            )
            copy_rows(connection, "xls_bytes", [[content]])
            connection.execute(
                "UPDATE xls_processamento SET arquivo_bytes = (TABLE xls_bytes) WHERE id = %s", [processamento_id]
            )

    def erase(self, processamento_id: int) -> None:
        with self._database.connection() as connection:
            connection.execute(
                "UPDATE xls_processamento SET arquivo_bytes = NULL WHERE id = %s AND objeto_chave IS NOT NULL",
                [processamento_id],
            )

    def record(self, processamento_id: int, location: Location) -> None:
        with self._database.connection() as connection:
            connection.execute(
                "UPDATE xls_processamento SET objeto_bucket = %s, objeto_chave = %s WHERE id = %s",
                [location.bucket, location.key, processamento_id],
            )

    def announce(self, lote: UUID, objects: dict[str, Location]) -> None:
        with self._database.connection() as connection:
            connection.execute(
                """INSERT INTO xls_objeto_anunciado (conjunto_id, checksum_sha256, objeto_bucket, objeto_chave)
                SELECT %s, * FROM unnest(%s::text[], %s::text[], %s::text[])""",
                [lote, *columns_of(objects)],
            )

    @contextmanager
    def abandoned(self, lote: UUID | None) -> Iterator[list[Location]]:
        with self._database.transaction() as connection:
            # A checksum that is locked belongs to a lote that is still being received.
            notes = connection.execute(
                """WITH due AS MATERIALIZED (
                    SELECT * FROM xls_objeto_anunciado
                    WHERE conjunto_id = %s OR anunciado_em < now() - interval '10 seconds' LIMIT 1000
                )
                DELETE FROM xls_objeto_anunciado WHERE (conjunto_id, checksum_sha256) IN (
                    SELECT conjunto_id, checksum_sha256 FROM due
                    WHERE pg_try_advisory_xact_lock(hashtextextended(checksum_sha256, 0))
                ) RETURNING checksum_sha256, objeto_bucket, objeto_chave""",
                [lote],
            ).fetchall()
            # A statement of its own, so that it sees whoever committed before the locks were taken. A workbook
            # with no object on record is about to get this very one from the backfill.
            owners = connection.execute(
                "SELECT checksum_sha256, objeto_chave FROM xls_processamento WHERE checksum_sha256 = ANY(%s)",
                [[checksum for checksum, _, _ in notes]],
            )
            owned = dict(owners.fetchall())
            yield [
                Location(bucket, key) for checksum, bucket, key in notes if owned.get(checksum, "") not in (key, None)
            ]


def columns_of(objects: Mapping[str, Location]) -> list[list[str]]:
    """Checksums, buckets and keys, for `unnest`."""
    return [list(objects), [each.bucket for each in objects.values()], [each.key for each in objects.values()]]
