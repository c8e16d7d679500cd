-- The service's role, which owns its database and has no other privilege. A superuser runs this once, with psql.
\getenv name DATASOURCES_DEFAULT_USERNAME
\getenv password DATASOURCES_DEFAULT_PASSWORD
CREATE ROLE :"name" LOGIN PASSWORD :'password';
CREATE DATABASE :"name" OWNER :"name";
