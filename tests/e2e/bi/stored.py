"""Rows put straight into the tables, and replies read without floats."""

import json
from decimal import Decimal

from psycopg.sql import SQL, Identifier, Literal


def insert(connection, table, **row):
    row = {"processamento_id": 1, "execucao_id": 1} | row
    names, values = SQL(", ").join(map(Identifier, row)), SQL(", ").join(map(Literal, row.values()))
    connection.execute(SQL("INSERT INTO {} ({}) VALUES ({})").format(Identifier(table), names, values))


def get(client, route, **query):
    reply = client.get(route, params=query)
    assert reply.status_code == 200, reply.text
    return json.loads(reply.text, parse_float=Decimal)


def walk(client, route, **query):
    """The items of every page."""
    page = get(client, route, **query)
    items = page["itens"]
    while page["proximoCursor"]:
        page = get(client, route, **query, cursor=page["proximoCursor"])
        assert page["itens"], "a cursor led to an empty page"
        items += page["itens"]
    return items
