-- Run by psql when the database is first made. The migration gives this role the application's rights, and no others.
\getenv password PINCITE_APP_PASSWORD
CREATE ROLE pincite_app LOGIN PASSWORD :'password';
