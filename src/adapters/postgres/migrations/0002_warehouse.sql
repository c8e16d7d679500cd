-- The data tables, their audit, and the record of which run spoke for what.

-- One committed load of a workbook. A workbook that is reapplied has several.
CREATE TABLE xls_execucao (
    id bigserial PRIMARY KEY,
    processamento_id bigint NOT NULL,
    tipo_arquivo text NOT NULL,
    ordem bigint NOT NULL,
    ordem_lote bigint NOT NULL,
    autor text NOT NULL,
    aplicada_em timestamptz NOT NULL DEFAULT now(),
    -- Only the last run of a workbook that is not undone has a rank.
    vigente boolean NOT NULL DEFAULT true,
    -- What the upload showed of this run, kept when it is queued again, for an undo to bring back.
    resultado jsonb,
    diagnostico jsonb,
    desfeita_em timestamptz,
    desfeita_por text,
    justificativa_desfazer text
);
CREATE INDEX ix_xls_execucao_processamento ON xls_execucao (processamento_id);
CREATE INDEX ix_xls_execucao_ordem ON xls_execucao (tipo_arquivo, ordem) WHERE vigente;

-- A run's scope, one row per group (branch, seller, polo, UF, or '') and date (day, month, or NULL).
-- The rows of a run that is undone are deleted.
CREATE TABLE xls_escopo (
    execucao_id bigint NOT NULL,
    fonte text COLLATE "C" NOT NULL,
    grupo text COLLATE "C" NOT NULL,
    dia date,
    -- False when the run was applied without removals: it speaks only for its items.
    inteiro boolean NOT NULL DEFAULT true,
    -- The invoices, goals or quotas that it lists there, one a line, where they matter to another run's rank.
    itens text NOT NULL DEFAULT '',
    -- The workbook's last day, which may have been exported unfinished.
    ultimo boolean NOT NULL,
    -- False where another upload outranked the run.
    aplicado boolean NOT NULL
);
CREATE INDEX ix_xls_escopo_execucao ON xls_escopo (execucao_id);
CREATE INDEX ix_xls_escopo_parte ON xls_escopo (fonte, dia, grupo, execucao_id);

-- Which runs made an upload's last attempt skip rows: undoing one of them queues the upload again.
CREATE TABLE xls_preterido (
    processamento_id bigint,
    execucao_id bigint,
    PRIMARY KEY (execucao_id, processamento_id)
);
CREATE INDEX ix_xls_preterido_processamento ON xls_preterido (processamento_id);

CREATE PUBLICATION powersync;

-- Makes a data table: the given columns and natural key, the columns that every such table has, its
-- audit table and, for bi_*, its place in the publication.
CREATE PROCEDURE xls_criar_tabela(nome text, colunas text, chave text) LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format(
        'CREATE TABLE %I (id uuid PRIMARY KEY DEFAULT uuidv7(), %s,
            processamento_id bigint NOT NULL, execucao_id bigint NOT NULL, UNIQUE (%s))',
        nome, colunas, chave);
    EXECUTE format(
        'CREATE TABLE %I (
            LIKE %I,
            audit_id bigint GENERATED ALWAYS AS IDENTITY,
            atualizado_em timestamptz NOT NULL DEFAULT now(),
            atualizado_por text NOT NULL,
            tipo_alteracao text NOT NULL CHECK (tipo_alteracao IN (''ALTERACAO'', ''REMOCAO'')),
            justificativa text,
            alterado_por_processamento_id bigint NOT NULL,
            alterado_por_execucao_id bigint NOT NULL,
            ao_desfazer boolean NOT NULL DEFAULT false,
            PRIMARY KEY (id, audit_id))',
        nome || '_audit', nome);
    EXECUTE format('CREATE INDEX ON %I (alterado_por_execucao_id)', nome || '_audit');
    EXECUTE format('CREATE INDEX ON %I (execucao_id)', nome || '_audit');
    IF starts_with(nome, 'bi_') THEN
        EXECUTE format('ALTER PUBLICATION powersync ADD TABLE %I', nome);
    END IF;
END $$;

-- Keys start with the date, the order in which rows arrive and are asked for, and compare as bytes.

CALL xls_criar_tabela('bi_movimento', $$
    filial text COLLATE "C" NOT NULL, data date NOT NULL, nota text COLLATE "C" NOT NULL,
    produto_codigo text COLLATE "C" NOT NULL, sequencia integer NOT NULL,
    serie text, cfop text, placa text, cliente_documento text COLLATE "C", vendedor_codigo text COLLATE "C",
    quantidade numeric(20, 6) NOT NULL, valor_unitario numeric(20, 6), valor_total numeric(20, 6) NOT NULL,
    prazo_dias numeric(20, 6), custo_total numeric(20, 6), frete numeric(20, 6), margem numeric(20, 6),
    confirmado boolean NOT NULL DEFAULT true
$$, 'data, filial, nota, produto_codigo, sequencia');

CALL xls_criar_tabela('xls_margem', $$
    filial text COLLATE "C" NOT NULL, data date NOT NULL, nota text COLLATE "C" NOT NULL,
    produto_codigo text COLLATE "C" NOT NULL, sequencia integer NOT NULL,
    cliente_documento text COLLATE "C", vendedor_codigo text COLLATE "C",
    quantidade numeric(20, 6) NOT NULL, valor_total numeric(20, 6) NOT NULL,
    custo_total numeric(20, 6) NOT NULL, frete numeric(20, 6), margem numeric(20, 6) NOT NULL
$$, 'data, filial, nota, produto_codigo, sequencia');

CALL xls_criar_tabela('bi_custo_inventario', $$
    filial text COLLATE "C" NOT NULL, data date NOT NULL, produto_codigo text COLLATE "C" NOT NULL,
    estoque numeric(20, 6) NOT NULL, custo_unitario numeric(20, 6) NOT NULL
$$, 'data, filial, produto_codigo');

CALL xls_criar_tabela('bi_compra', $$
    filial text COLLATE "C" NOT NULL, data date NOT NULL, fornecedor_cnpj text COLLATE "C" NOT NULL,
    nota text COLLATE "C" NOT NULL, produto_codigo text COLLATE "C" NOT NULL, sequencia integer NOT NULL,
    quantidade numeric(20, 6) NOT NULL, valor_unitario numeric(20, 6), valor_total numeric(20, 6) NOT NULL,
    frete numeric(20, 6), modalidade text
$$, 'data, filial, nota, fornecedor_cnpj, produto_codigo, sequencia');

CALL xls_criar_tabela('bi_meta', $$
    periodo date NOT NULL, vendedor text COLLATE "C" NOT NULL, tipo_meta text COLLATE "C" NOT NULL,
    vendedor_codigo text COLLATE "C", valor numeric(20, 6) NOT NULL
$$, 'periodo, vendedor, tipo_meta');

CALL xls_criar_tabela('bi_cota_petrobras', $$
    periodo date NOT NULL, polo text COLLATE "C" NOT NULL, produto text COLLATE "C" NOT NULL,
    modalidade text COLLATE "C" NOT NULL, cota numeric(20, 6) NOT NULL, retirado numeric(20, 6)
$$, 'periodo, polo, produto, modalidade');

CALL xls_criar_tabela('bi_posto', $$
    cnpj text COLLATE "C" NOT NULL, razao_social text NOT NULL, distribuidor text, data_vinculacao date,
    autorizacao text, data_autorizacao date, codigo_isimp text,
    endereco text, complemento text, bairro text, cep text, uf text COLLATE "C", municipio text,
    latitude numeric(9, 6), longitude numeric(9, 6), produtos jsonb
$$, 'cnpj');

CALL xls_criar_tabela('bi_trr', $$
    cnpj text COLLATE "C" NOT NULL, razao_social text NOT NULL, tipo_instalacao text, qualificacao text,
    autorizacao text, data_autorizacao date,
    endereco text, numero text, complemento text, bairro text, cep text, uf text COLLATE "C", municipio text,
    capacidade_m3 numeric(20, 6)
$$, 'cnpj');

CALL xls_criar_tabela('bi_cliente', 'documento text COLLATE "C" NOT NULL, nome text, municipio text, uf text', 'documento');
CALL xls_criar_tabela('bi_vendedor', 'codigo text COLLATE "C" NOT NULL, nome text', 'codigo');
CALL xls_criar_tabela('bi_produto', 'codigo text COLLATE "C" NOT NULL, nome text', 'codigo');
CALL xls_criar_tabela('bi_fornecedor', 'cnpj text COLLATE "C" NOT NULL, nome text', 'cnpj');
