-- What the workers keep: back-off, durations, and the messages owed to Telegram.

-- Outages met in a row, and when to try again.
ALTER TABLE xls_processamento
    ADD esperas integer NOT NULL DEFAULT 0,
    ADD adiado_ate timestamptz;

-- A histogram of every load that has ended. Workers share no memory, so the counters live here.
CREATE TABLE xls_duracao (
    tipo_arquivo text,
    status text,
    ate_segundos double precision,
    total bigint NOT NULL,
    soma_ms bigint NOT NULL,
    PRIMARY KEY (tipo_arquivo, status, ate_segundos)
);

-- The outbox. A row is written when a lote starts, not when it ends: two workers that end its last two
-- items at once would each see the other's unfinished. The sender looks for owed lotes that are complete.
CREATE TABLE xls_notificacao (
    id bigserial PRIMARY KEY,
    conjunto_id uuid NOT NULL REFERENCES xls_conjunto_lote ON DELETE CASCADE,
    falhas integer NOT NULL DEFAULT 0,
    -- A sender's lease, or the back-off after a failure.
    adiada_ate timestamptz NOT NULL DEFAULT '-infinity',
    -- Telegram asked for silence, which holds for every message.
    silencio_ate timestamptz NOT NULL DEFAULT '-infinity'
);
CREATE INDEX ix_xls_notificacao_lote ON xls_notificacao (conjunto_id, id);

-- When a worker that can send last looked for messages. One row at most.
CREATE TABLE xls_remetente (
    unico boolean PRIMARY KEY DEFAULT true CHECK (unico),
    visto_em timestamptz NOT NULL DEFAULT now()
);

CREATE FUNCTION xls_dever_notificacao() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO xls_notificacao (conjunto_id) VALUES (NEW.conjunto_id);
    RETURN NULL;
END $$;

CREATE TRIGGER xls_lote_recebido AFTER INSERT ON xls_conjunto_lote
    FOR EACH ROW EXECUTE FUNCTION xls_dever_notificacao();

CREATE TRIGGER xls_lote_reaberto AFTER UPDATE OF status ON xls_processamento
    FOR EACH ROW WHEN (NEW.status = 'PENDENTE' AND OLD.status IN ('SUCESSO', 'IGNORADO', 'ERRO'))
    EXECUTE FUNCTION xls_dever_notificacao();
