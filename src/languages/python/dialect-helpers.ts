import type { Snippets } from "../dialect.ts";

export const STATE: Snippets = {
  PROJECT: "PROJECT = os.getcwd()",
  SCRATCH: 'SCRATCH = os.path.realpath(cleanups.enter_context(tempfile.TemporaryDirectory(prefix="regression-")))',
  cookies: "cookies = {}",
  jars: "jars = {}",
  saved: "saved = {}",
  service: "service = types.SimpleNamespace(port=None)",
};

export const HELPERS: Snippets = {
  start_service: `def start_service(command, env, ready_path, fixed_port=0):
    # Fails when the port is taken, so that no request goes to another program.
    with socket.create_server(("127.0.0.1", fixed_port)) as placeholder:
        service.port = placeholder.getsockname()[1]
    variables = {**os.environ, **env, "PORT": str(service.port)}
    process = subprocess.Popen(command, shell=True, env=variables, start_new_session=True)
    cleanups.callback(lambda: process.poll() is None and os.killpg(process.pid, signal.SIGKILL))
    deadline = time.monotonic() + 40
    while time.monotonic() < deadline and process.poll() is None:
        with contextlib.suppress(OSError):
            if send("GET", ready_path).status < 400 or ready_path == "/":
                return
        time.sleep(0.05)
    raise RuntimeError("The service did not start")`,
  serve: `def serve(application):
    service.port = listen(application)`,
  send: `def send(method, target, headers=None, body=""):
    """Sends the target as written, and follows no redirect."""
    headers = dict(headers or {})
    headers["cookie"] = "; ".join(filter(None, [*cookies.values(), headers.get("cookie")]))
    with contextlib.closing(http.client.HTTPConnection("localhost", service.port, timeout=30)) as connection:
        connection.request(method, target, body.encode() or None, headers)
        response = connection.getresponse()
        text = response.read().decode(errors="replace")
    for line in response.headers.get_all("set-cookie", []):
        cookies[line.split("=")[0]] = line.split(";")[0]
    return types.SimpleNamespace(status=response.status, location=response.getheader("location"), text=text)`,
  act_as: `def act_as(actor):
    """Each actor has cookies of their own."""
    global cookies
    cookies = jars.setdefault(actor, {})`,
  cookie_value: 'def cookie_value(name):\n    return urllib.parse.unquote(cookies[name].partition("=")[2])',
  secret: "def secret(name):\n    return os.environ[name]",
  pause: "def pause(milliseconds):\n    time.sleep(milliseconds / 1000)",
  is_granted: `def is_granted(call, denies_by_throwing):
    try:
        result = call()
        result = asyncio.run(result) if asyncio.iscoroutine(result) else result
        return denies_by_throwing or bool(result)
    except (TypeError, AttributeError, NameError, ImportError):
        # A function that trips over its arguments has not refused anyone.
        raise
    except Exception:
        return False`,
  attempt: `def attempt(call):
    """A call's result as a reply: 200 with what it gives, or 500 with its error."""
    try:
        result = call()
        result = asyncio.run(result) if asyncio.iscoroutine(result) else result
        return types.SimpleNamespace(status=200, location=None, text=str(result))
    except Exception as error:
        return types.SimpleNamespace(status=500, location=None, text=repr(error))`,
  marker_file: `def marker_file(name):
    """A file that nothing should touch. Its times are set back, so a read by any process shows."""
    file = pathlib.Path(name)
    made = [folder for folder in file.parents if not folder.exists()]
    cleanups.callback(lambda: shutil.rmtree(made[-1], ignore_errors=True) if made else file.unlink(missing_ok=True))
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text('{"marker":true}')
    os.utime(file, (0, 0))
    return watch(lambda: not file.exists() or file.stat().st_atime + file.stat().st_mtime > 0)`,
  install_marker_program: `def install_marker_program():
    """A program and a built-in function that only leave a file behind."""
    program, preload, trace = (pathlib.Path(SCRATCH, name) for name in (MARK, "sitecustomize.py", "ran"))
    program.write_text(f"#!/bin/sh\\n: > '{trace}'\\n")
    program.chmod(0o755)
    preload.write_text(f"import builtins, pathlib\\nbuiltins.{MARK} = lambda *_: pathlib.Path('{trace}').touch() or 1\\n")
    runpy.run_path(str(preload))
    for name in ("PATH", "PYTHONPATH"):
        os.environ[name] = os.pathsep.join(filter(None, [os.environ.get(name), SCRATCH]))`,
  marker_program: `def marker_program():
    trace = pathlib.Path(SCRATCH, "ran")
    trace.unlink(missing_ok=True)
    return watch(trace.exists)`,
  marker_listener: `def marker_listener():
    """A loopback listener that nothing should call."""
    calls = []

    def answer(environ, start_response):
        calls.append(environ["PATH_INFO"])
        start_response("200 OK", [])
        return [b"{}"]

    return watch(lambda: bool(calls), address=f":{listen(answer)}")`,
  destination_of: String.raw`def destination_of(reply):
    """The host that a browser would go to."""
    address = re.sub(r"[\t\n\r]", "", reply.location or (reply.text if reply.status == 200 else "")).strip()
    found = re.match(r"(?:https?:/*|//+)(?:[^/?#]*@)?([^/?#]*)", address.replace("\\", "/"), re.IGNORECASE)
    return found[1] if found else ""`,
  field_of: `def field_of(reply, name):
    """A value that a reply hands out, in JSON or in a hidden field."""
    tag = re.search(f"<[^>]*name=.?{name}[^>]*>", reply.text)
    found = re.search("(?:value|content)=.([^\\"']*)", tag[0]) if tag else re.search(f'"{name}": ?"([^"]*)', reply.text)
    return found[1]`,
  redirect_part: `def redirect_part(reply, position):
    """A value that a reply hands out in the address that it redirects to."""
    return re.split("[/?=&]", reply.location)[position]`,
  without: `def without(reply, parts):
    """A reply without the parts of the input that it may repeat."""
    return reply.status, re.sub("|".join(parts), "", reply.text)`,
  sample_folder: `def sample_folder():
    folder = pathlib.Path(SCRATCH, "samples", "served")
    (folder / "folder").mkdir(parents=True, exist_ok=True)
    for name in ("sample.txt", "folder/inner.txt"):
        (folder / name).write_text("Text of " + name)
    return str(folder)`,
  sample_file: `def sample_file(name, content):
    file = pathlib.Path(SCRATCH, "tmp", name)
    file.parent.mkdir(exist_ok=True)
    file.write_text(content)
    return str(file)`,
  as_json: "def as_json(value):\n    return json.dumps(value)",
  is_ever_refused: `def is_ever_refused(request):
    refusals = {403, 429, 503} - {request().status}
    return any(request().status in refusals for _ in range(2000))`,
  encoded: 'def encoded(text):\n    return urllib.parse.quote(text, safe="")',
  listen: `def listen(application):
    server = wsgiref.simple_server.make_server("127.0.0.1", 0, application)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    cleanups.callback(server.server_close)
    cleanups.callback(server.shutdown)
    return server.server_port`,
  watch: `def watch(happened, **more):
    """A reply need not wait for the work that it starts."""

    def was_used():
        deadline = time.monotonic() + 0.3
        while not happened() and time.monotonic() < deadline:
            time.sleep(0.02)
        return happened()

    return types.SimpleNamespace(was_used=was_used, **more)`,
};
