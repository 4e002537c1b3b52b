with_config:
  A write into nothing starts a map:
  - config = with_settings(None, _CONFIG_ROWS, table)
_blacklist:
  A missing annotation or key then counts as unreadable, which gives the same empty list:
  - return list(json.loads(objects.annotations(pool).get(CONFIG, "{}")).get("blacklist", None))
  - return list(json.loads(objects.annotations(pool).get(CONFIG, "{}")).get("blacklist", ))
  - return list(json.loads(objects.annotations(pool).get(CONFIG, None)).get("blacklist", []))
  - return list(json.loads(objects.annotations(pool).get(CONFIG, )).get("blacklist", []))
  - return list(json.loads(objects.annotations(pool).get(CONFIG, "XX{}XX")).get("blacklist", []))
