_used_code:
  Only Python 3.13 and later load two names at once, and mutmut runs on 3.11:
  - loaded = [name for each in loads for name in (each if (type(each) is tuple) and False else [each])]
  - loaded = [name for each in loads for name in (each if type(None) is tuple else [each])]
