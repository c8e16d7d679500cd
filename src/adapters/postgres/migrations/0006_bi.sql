-- The coverage calendar lists every branch, also one that has no file in the period.
CREATE INDEX ix_xls_escopo_grupo ON xls_escopo (fonte, grupo, dia) WHERE aplicado;
