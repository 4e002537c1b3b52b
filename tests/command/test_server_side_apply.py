"""A correct controller that creates its pods by server-side apply."""

import sys

APPLIES_PODS = """
    import json

    from sandbox_conformance.bundled.reference_controller import main
    from sandbox_conformance.bundled.reference_controller.runtime import api, connection, errors

    post, send = api.Api.create, connection.Connection._send


    async def create(self, resource, body):
        name = body["metadata"].get("name")
        if resource.plural != "pods" or not name:
            return await post(self, resource, body)
        key = body["metadata"]["namespace"], name
        if await self.get(resource, key):
            raise errors.ApiError(409, f"pod {name} exists")
        return await self._request("APPLY", resource.path(*key), {"apiVersion": "v1", "kind": "Pod", **body})


    def send_or_apply(self, method, path, body, seconds):
        if method != "APPLY":
            return send(self, method, path, body, seconds)
        headers = {"Content-Type": "application/apply-patch+yaml", **self._credentials()}
        url = f"{self._settings.host}{path}?fieldManager=test"
        reply = self._client.pool_manager.request("PATCH", url, json.dumps(body), headers=headers)
        if reply.status >= 300:
            raise errors.ApiError(reply.status, reply.data.decode())
        return reply


    api.Api.create, connection.Connection._send = create, send_or_apply
    main.main()
"""


def play(shell, cluster):
    controller = f"{sys.executable} {shell.write('applies.py', APPLIES_PODS)} --kubeconfig={{kubeconfig}}"
    only = ("--api=opensandbox", "--only=direct-create-refused")
    code, _ = shell.run("run", *only, f"--cluster={cluster}", f"--controller={controller}")
    [scenario] = shell.report()["scenarios"]
    return code, scenario["outcome"], scenario["message"]


def test_it_meets_the_fault_on_creates_on_a_real_server(shell, binary):
    binary("kube-apiserver")
    code, outcome, message = play(shell, "kwok")
    assert (code, outcome) == (0, "passed"), message


def test_the_fake_says_where_it_can_be_judged(shell):
    code, outcome, message = play(shell, "embedded")
    assert (code, outcome) == (3, "error")
    assert "server-side apply" in message and "--cluster kwok" in message
