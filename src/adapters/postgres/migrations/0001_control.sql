-- Lotes, workbooks, and what became of them.

-- The order of receipt, for lotes and workbooks alike. It is drawn under a lock that is held until
-- the lote commits, because ids commit out of order.
CREATE SEQUENCE xls_ordem;

CREATE TABLE xls_conjunto_lote (
    conjunto_id uuid PRIMARY KEY DEFAULT uuidv7(),
    total integer NOT NULL,
    duplicados integer NOT NULL,
    recebido_em timestamptz NOT NULL DEFAULT now(),
    notificado_em timestamptz
);

CREATE TABLE xls_processamento (
    id bigserial PRIMARY KEY,
    checksum_sha256 varchar(64) NOT NULL CONSTRAINT uq_xls_processamento_checksum UNIQUE,
    nome_arquivo text NOT NULL,
    tipo_arquivo text NOT NULL,
    status text NOT NULL DEFAULT 'PENDENTE'
        CHECK (status IN ('PENDENTE', 'PROCESSANDO', 'SUCESSO', 'IGNORADO', 'ERRO')),
    conjunto_id uuid NOT NULL REFERENCES xls_conjunto_lote,
    recebido_em timestamptz NOT NULL DEFAULT now(),

    -- Its place in the queue, and who put it there.
    raia text NOT NULL,
    ordem bigint NOT NULL UNIQUE,
    ordem_lote bigint NOT NULL,
    enfileirado_em timestamptz NOT NULL DEFAULT now(),
    autor text NOT NULL DEFAULT 'SISTEMA',
    justificativa text,
    remover boolean,

    -- The lease.
    posse uuid,
    posse_ate timestamptz,
    tentativas integer NOT NULL DEFAULT 0,

    -- The outcome.
    iniciado_em timestamptz,
    concluido_em timestamptz,
    desfeito_em timestamptz,
    tempo_ms bigint,
    periodo_inicial date,
    periodo_final date,
    registros_processados integer NOT NULL DEFAULT 0,
    linhas_efetivas integer NOT NULL DEFAULT 0,
    linhas_removidas integer NOT NULL DEFAULT 0,
    linhas_ignoradas integer NOT NULL DEFAULT 0,
    avisos integer NOT NULL DEFAULT 0,
    tabelas jsonb NOT NULL DEFAULT '{}',
    erro_codigo text,
    erro_mensagem text,
    log_arquivo text NOT NULL DEFAULT '',

    -- The workbook.
    objeto_bucket varchar(63),
    objeto_chave varchar(512),
    objeto_tamanho_bytes bigint,
    arquivo_bytes bytea
);
-- A workbook is compressed already.
ALTER TABLE xls_processamento ALTER arquivo_bytes SET STORAGE EXTERNAL;
CREATE UNIQUE INDEX uq_xls_processamento_raia ON xls_processamento (raia) WHERE status = 'PROCESSANDO';
CREATE INDEX ix_xls_processamento_fila ON xls_processamento (raia, ordem) WHERE status IN ('PENDENTE', 'PROCESSANDO');

CREATE TABLE xls_item_lote (
    conjunto_id uuid REFERENCES xls_conjunto_lote,
    posicao integer,
    processamento_id bigint NOT NULL REFERENCES xls_processamento,
    nome_arquivo text NOT NULL,
    duplicado boolean NOT NULL,
    PRIMARY KEY (conjunto_id, posicao)
);
CREATE INDEX ix_xls_item_lote_processamento ON xls_item_lote (processamento_id);

-- What the last attempt found. It quotes the workbook, so it stands apart from what anyone may read.
CREATE TABLE xls_diagnostico (
    processamento_id bigint PRIMARY KEY REFERENCES xls_processamento,
    total integer NOT NULL,
    problemas jsonb NOT NULL,
    cabecalhos jsonb NOT NULL
);
