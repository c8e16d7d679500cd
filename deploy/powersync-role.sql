-- The role that PowerSync replicates as. Run it as a superuser in the service's database, and
-- again after an upgrade that adds a table. It cannot log in until it is given a password.
DO $$
DECLARE
    published regclass;
BEGIN
    IF to_regrole('powersync_role') IS NULL THEN
        CREATE ROLE powersync_role LOGIN REPLICATION BYPASSRLS;
    END IF;
    FOR published IN
        SELECT format('%I.%I', schemaname, tablename) FROM pg_publication_tables WHERE pubname = 'powersync'
    LOOP
        EXECUTE format('GRANT SELECT ON %s TO powersync_role', published);
    END LOOP;
END $$;
