-- What keeps the list of uploads quick however long it grows, and what keeps Garage free of orphans.

-- A new row has a provisional place while its bytes are written. It draws the real one just before the commit.
ALTER TABLE xls_processamento ALTER ordem SET DEFAULT nextval('xls_ordem'), ALTER ordem_lote SET DEFAULT 0;

CREATE INDEX ix_xls_processamento_status ON xls_processamento (status, id);
CREATE INDEX ix_xls_processamento_tipo ON xls_processamento (tipo_arquivo, id);
CREATE INDEX ix_xls_processamento_tipo_status ON xls_processamento (tipo_arquivo, status, id);

-- Searching by name ignores letter case and accents.
CREATE EXTENSION IF NOT EXISTS pg_trgm;
CREATE FUNCTION xls_busca(texto text) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN lower(regexp_replace(normalize(texto, NFD), '[\u0300-\u036f]', '', 'g'));
ALTER TABLE xls_processamento ADD nome_busca text GENERATED ALWAYS AS (xls_busca(nome_arquivo)) STORED;
CREATE INDEX ix_xls_processamento_busca ON xls_processamento USING gin (nome_busca gin_trgm_ops) WITH (fastupdate = off);

-- How many uploads there are of each tipo and status: the sum of that pair's rows. A writer adds to a row
-- that nobody else holds, or else starts another, so counting makes no transaction wait.
CREATE TABLE xls_contagem (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    tipo_arquivo text NOT NULL,
    status text NOT NULL,
    total bigint NOT NULL
);

CREATE FUNCTION xls_somar(de_tipo text, de_status text, quantos bigint) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    UPDATE xls_contagem SET total = total + quantos WHERE id = (
        SELECT id FROM xls_contagem WHERE tipo_arquivo = de_tipo AND status = de_status LIMIT 1 FOR UPDATE SKIP LOCKED);
    IF NOT FOUND THEN
        INSERT INTO xls_contagem (tipo_arquivo, status, total) VALUES (de_tipo, de_status, quantos);
    END IF;
END $$;

CREATE FUNCTION xls_contar() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    CASE TG_OP
    WHEN 'INSERT' THEN
        PERFORM xls_somar(tipo_arquivo, status, count(*)) FROM depois GROUP BY tipo_arquivo, status;
    WHEN 'DELETE' THEN
        PERFORM xls_somar(tipo_arquivo, status, -count(*)) FROM antes GROUP BY tipo_arquivo, status;
    WHEN 'UPDATE' THEN
        PERFORM xls_somar(tipo_arquivo, status, sum(sinal))
        FROM (SELECT tipo_arquivo, status, 1 AS sinal FROM depois UNION ALL SELECT tipo_arquivo, status, -1 FROM antes) t
        GROUP BY tipo_arquivo, status HAVING sum(sinal) <> 0;
    ELSE
        DELETE FROM xls_contagem;
    END CASE;
    RETURN NULL;
END $$;

CREATE TRIGGER xls_contar_insert AFTER INSERT ON xls_processamento
    REFERENCING NEW TABLE AS depois EXECUTE FUNCTION xls_contar();
CREATE TRIGGER xls_contar_update AFTER UPDATE ON xls_processamento
    REFERENCING OLD TABLE AS antes NEW TABLE AS depois EXECUTE FUNCTION xls_contar();
CREATE TRIGGER xls_contar_delete AFTER DELETE ON xls_processamento
    REFERENCING OLD TABLE AS antes EXECUTE FUNCTION xls_contar();
CREATE TRIGGER xls_contar_truncate AFTER TRUNCATE ON xls_processamento EXECUTE FUNCTION xls_contar();

-- The backfill's work.
CREATE INDEX ix_xls_processamento_uma_copia ON xls_processamento (id)
    WHERE (arquivo_bytes IS NULL) <> (objeto_chave IS NULL);
CREATE INDEX ix_xls_processamento_com_bytes ON xls_processamento (id) WHERE arquivo_bytes IS NOT NULL;

-- Objects that a lote is about to write to Garage. Its commit deletes these rows; those that stay name
-- what a failure or a crash may have left there.
CREATE TABLE xls_objeto_anunciado (
    conjunto_id uuid,
    checksum_sha256 text,
    objeto_bucket text NOT NULL,
    objeto_chave text NOT NULL,
    anunciado_em timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (conjunto_id, checksum_sha256)
);
