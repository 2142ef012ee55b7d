# Append only: a save's schema version is the number of these that it has had.
migrations = custom_target(
  input: files('0001_first.sql', '0002_checksums.sql', '0003_account_history.sql'),
  output: 'ep_migrations.c',
  command: [embed, 'ep_migrations', '@INPUT@'],
  capture: true,
)
