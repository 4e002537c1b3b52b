pytest_plugins = ["sandbox_conformance.plugin"]
