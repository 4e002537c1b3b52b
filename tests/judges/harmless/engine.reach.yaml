_used_code:
  Only Python 3.13 and later load two names at once, and mutmut runs on 3.11:
  - loaded = [name for each in loads for name in (each if (type(each) is tuple) and False else [each])]
  - loaded = [name for each in loads for name in (each if type(None) is tuple else [each])]
_is_of_pytest:
  No module of pytest has that name:
  - return str(getattr(fixture, "__module__", None)).startswith("_pytest.")
  - return str(getattr(fixture, "__module__", )).startswith("_pytest.")
  - return str(getattr(fixture, "__module__", "XXXX")).startswith("_pytest.")
