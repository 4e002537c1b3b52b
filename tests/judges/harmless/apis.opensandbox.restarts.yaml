with_config:
  A write into nothing starts a map:
  - config = with_settings(None, _CONFIG_ROWS, table)
