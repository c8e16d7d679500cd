-- Keys, sessions, links, mappings and the audit trail. Of a secret, only its SHA-256 is stored.

CREATE TABLE xls_chave (
    id bigserial PRIMARY KEY,
    hash text NOT NULL UNIQUE,
    nome text NOT NULL,
    escopos text[] NOT NULL,
    criada_em timestamptz NOT NULL DEFAULT now(),
    criada_por text NOT NULL,
    usada_em timestamptz,
    revogada_em timestamptz
);

CREATE TABLE xls_sessao (
    hash text PRIMARY KEY,
    via text NOT NULL,
    sujeito text NOT NULL,
    expira_em timestamptz NOT NULL
);

CREATE TABLE xls_link (
    id bigserial PRIMARY KEY,
    hash text NOT NULL UNIQUE,
    finalidade text NOT NULL CHECK (finalidade IN ('compartilhar', 'troca', 'visita', 'entrada')),
    conjunto_id uuid REFERENCES xls_conjunto_lote,
    criado_em timestamptz NOT NULL DEFAULT now(),
    criado_por text NOT NULL,
    expira_em timestamptz NOT NULL,
    revogado_em timestamptz,
    CHECK ((conjunto_id IS NULL) = (finalidade = 'entrada'))
);
CREATE INDEX ix_xls_link_efemero ON xls_link (expira_em) WHERE finalidade <> 'compartilhar';

-- Revisions are only ever added. The primary key settles a race between two saves.
CREATE TABLE xls_mapeamento (
    tipo_arquivo text,
    revisao integer CHECK (revisao > 0),
    colunas jsonb NOT NULL,
    autor text NOT NULL,
    justificativa text NOT NULL,
    criado_em timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (tipo_arquivo, revisao)
);

-- What administrators changed, and the access log.
CREATE TABLE xls_auditoria (
    id bigserial PRIMARY KEY,
    em timestamptz NOT NULL DEFAULT now(),
    categoria text NOT NULL CHECK (categoria IN ('alteracao', 'acesso')),
    autor text NOT NULL,
    acao text NOT NULL,
    alvo text NOT NULL,
    justificativa text,
    endereco text,
    CHECK ((justificativa IS NOT NULL) = (categoria = 'alteracao'))
);
CREATE INDEX ix_xls_auditoria_categoria ON xls_auditoria (categoria, id);
