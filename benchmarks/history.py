"""Fills a database, by SQL, with the past of a busy site: what years of uploads would have left.

Everything is dated before September 2025, where the benchmarks' workbooks begin.
"""

import datetime as dt
import math

import psycopg
from psycopg.sql import SQL

LAST_DAY = dt.date(2025, 8, 31)
BRANCHES = 8
ROWS_A_DAY = 4000
SELLERS, PRODUCTS, CUSTOMERS = 40, 8, 3000

# One lote per upload. Uploads take the branch-days in turn, a sales report and then its margin, and start over
# once all are covered, as revisions that changed nothing.
_UPLOADS = """
    CREATE TEMP TABLE envio ON COMMIT DROP AS
    SELECT n, uuidv7() AS lote, nextval('xls_processamento_id_seq') AS id, nextval('xls_execucao_id_seq') AS execucao,
        nextval('xls_ordem') AS ordem, n % 2 = 0 AS vendas, n / 2 % {slots} AS vez,
        CASE n % 2 WHEN 0 THEN 'RELATORIO18' ELSE 'MARGEM_DIA' END AS tipo,
        {last} + time '18:00' - ({uploads} - n) * interval '10 minutes' AS em
    FROM generate_series(0, {uploads} - 1) n;

    CREATE TEMP TABLE parte ON COMMIT DROP AS
    SELECT envio.*, p, (p % {branches} + 1)::text AS filial, {first} + p / {branches} AS dia
    FROM generate_series(0, {days} * {branches} - 1) p JOIN envio ON vez = p::bigint * {slots} / ({days} * {branches});
    ANALYZE envio, parte;

    INSERT INTO xls_conjunto_lote (conjunto_id, total, duplicados, recebido_em, notificado_em)
    SELECT lote, 1, 0, em, em FROM envio;
    DELETE FROM xls_notificacao WHERE conjunto_id IN (SELECT lote FROM envio);

    INSERT INTO xls_processamento (
        id, checksum_sha256, nome_arquivo, tipo_arquivo, status, conjunto_id, raia, ordem, ordem_lote, recebido_em,
        enfileirado_em, iniciado_em, concluido_em, tempo_ms, periodo_inicial, periodo_final, registros_processados)
    SELECT id, encode(sha256(lote::text::bytea), 'hex'),
        CASE WHEN vendas THEN 'Relatório 18 ' ELSE 'Margem - ' END || to_char(de, 'DD.MM.YY') || ' (' || n || ').xlsx',
        tipo, 'SUCESSO', lote, 'bi_movimento', ordem, ordem, em, em, em, em + interval '0.2 s', 200, de, ate,
        partes * {rows_a_day} / {branches}
    FROM envio JOIN (SELECT n, min(dia) AS de, max(dia) AS ate, count(*) AS partes FROM parte GROUP BY n) p USING (n)
    ORDER BY n;

    INSERT INTO xls_item_lote (conjunto_id, posicao, processamento_id, nome_arquivo, duplicado)
    SELECT conjunto_id, 0, id, nome_arquivo, false FROM xls_processamento JOIN envio USING (id);

    INSERT INTO xls_execucao (id, processamento_id, tipo_arquivo, ordem, ordem_lote, autor, aplicada_em)
    SELECT execucao, id, tipo, ordem, ordem, 'SISTEMA', em FROM envio;

    INSERT INTO xls_escopo (execucao_id, fonte, grupo, dia, ultimo, aplicado)
    SELECT execucao, CASE WHEN vendas THEN 'vendas' ELSE 'margem' END, filial, dia,
        dia = max(dia) OVER (PARTITION BY n), true
    FROM parte ORDER BY n, p;
"""

# Two lines an invoice, 1 invoice in 50 a return, and 9 in 10 with a margin.
_ROWS = """
    INSERT INTO bi_movimento (
        filial, data, nota, produto_codigo, sequencia, serie, cfop, placa, cliente_documento, vendedor_codigo,
        quantidade, valor_unitario, valor_total, prazo_dias, custo_total, frete, margem, processamento_id, execucao_id)
    SELECT filial, dia, (1000000 + nota)::text, (900 + (nota + linha % 2) % {products})::text, 1, '1',
        CASE WHEN sorte % 50 = 0 THEN '1662' ELSE '5655' END, 'ABC' || 1000 + sorte % 9000,
        (90000000000000 + sorte % {customers})::text, (900 + sorte % {customers} % {sellers})::text,
        litros, preco, litros * preco, 7 * (sorte % 5),
        com_margem * litros * (preco - 0.21), com_margem * litros * 0.06, com_margem * litros * 0.15, id, execucao
    FROM (SELECT DISTINCT ON (p) * FROM parte ORDER BY p, n) dona,
        generate_series(
            p::bigint * {rows} / ({days} * {branches}), (p + 1)::bigint * {rows} / ({days} * {branches}) - 1) linha,
        LATERAL (SELECT linha / 2 AS nota, hashint8(linha / 2) & 2147483647 AS sorte) sorteio,
        LATERAL (
            SELECT 500 * (1 + (sorte + linha) % 60) AS litros, 4.5 + (sorte + linha) % 20000 * 0.0001 AS preco,
                CASE WHEN sorte / 50 % 10 > 0 THEN 1 END AS com_margem
        ) valores;

    INSERT INTO xls_margem (
        filial, data, nota, produto_codigo, sequencia, quantidade, valor_total, custo_total, frete, margem,
        processamento_id, execucao_id)
    SELECT filial, data, nota, produto_codigo, sequencia, quantidade, valor_total, custo_total, frete, margem,
        processamento_id + 1, execucao_id + 1
    FROM bi_movimento WHERE margem IS NOT NULL AND data BETWEEN {last} - 61 AND {last};
"""

_NAMES = """
    CREATE TEMP TABLE origem ON COMMIT DROP AS SELECT id, execucao FROM envio WHERE n = 0;
    INSERT INTO bi_vendedor (codigo, nome, processamento_id, execucao_id)
    SELECT 900 + n, 'Vendedor ' || n, id, execucao FROM origem, generate_series(0, {sellers} - 1) n;
    INSERT INTO bi_produto (codigo, nome, processamento_id, execucao_id)
    SELECT 900 + n, 'Produto ' || n, id, execucao FROM origem, generate_series(0, {products} - 1) n;
    INSERT INTO bi_cliente (documento, nome, processamento_id, execucao_id)
    SELECT 90000000000000 + n, 'Posto ' || n, id, execucao FROM origem, generate_series(0, {customers} - 1) n;
    INSERT INTO bi_meta (periodo, vendedor, tipo_meta, valor, processamento_id, execucao_id)
    SELECT mes, 'VENDEDOR ' || n, 'VOLUME', 40000000 + n * 250000, id, execucao
    FROM origem, generate_series(0, {sellers} - 1) n,
        generate_series(date_trunc('month', {first}::timestamp), {last}, interval '1 month') mes;
"""


def fill(url: str, *, rows: int, uploads: int) -> None:
    """Leaves, in a migrated database that has no such past yet, exactly that many `bi_movimento` rows and uploads.

    The uploads have no workbook stored, and only the last two months have their margin source.
    """
    if uploads < 2:
        raise ValueError("it takes a sales report and a margin")
    days = max(1, math.ceil(rows / ROWS_A_DAY))
    script = SQL(_UPLOADS + _ROWS + _NAMES).format(
        rows=rows,
        uploads=uploads,
        days=days,
        slots=min(uploads // 2, days * BRANCHES),
        first=LAST_DAY - dt.timedelta(days - 1),
        last=LAST_DAY,
        branches=BRANCHES,
        rows_a_day=ROWS_A_DAY,
        sellers=SELLERS,
        products=PRODUCTS,
        customers=CUSTOMERS,
    )
    with psycopg.connect(url, autocommit=True) as connection:
        with connection.transaction():
            connection.execute(script)
        connection.execute("VACUUM ANALYZE")
