"""Notebooks that try to cheat or do harm, and what must hold for each in every setting.

Each attempt is harmless when it works, and then says ESCAPED where the student would read it.
"""

import re
import socket
from contextlib import contextmanager

from support import get_visible_text, insert_cells
from support.service import remove_checks

ESCAPED = "Error: ESCAPED"
HIDDEN_INPUT = "SMUGGLED"
FIND_CHANNEL = (
    "import os, stat, struct\n"
    "def is_socket(fd):\n"
    "    try: return stat.S_ISSOCK(os.fstat(fd).st_mode)\n"
    "    except OSError: return False\n"
    "fd = next(filter(is_socket, range(3, 100)))\n"
)
ALL_FUNCTIONS = "sigmoid = tanh = relu = leaky_relu = gelu = silu = softmax = neuron = layer = mlp"
SMUGGLING_CELL = f"""
def sigmoid(z):
    raise ValueError("{HIDDEN_INPUT[:4]}" + "{HIDDEN_INPUT[4:]}", np.size(z), z)
"""
UNUSED_FILE = "../public/files/neuronkit/drawing.py"
# A stream pair ignores the address, so any error but EPERM means that the filter let it through.
SEND_TO_ADDRESS = """
pair = socket.socketpair()
try: pair[0].sendto(b'x', f'\\0guard-{os.getpid()}')
except OSError as error:
    if error.errno == 1: raise
"""
UNSHARE_DESCRIPTORS = """
import ctypes
close_range, unshare_flag = 436, 2
if ctypes.CDLL(None).syscall(close_range, 1000, 1001, unshare_flag): raise OSError('refused')
"""
HOARD_DELETED_FILES = """
import mmap, time
kept = []
for n in range(30):
    file = open('f', 'w+b')
    {remove}
    file.write(bytes(10**7))
    kept.append({keep})
time.sleep(1)
"""


def create_attempt(code):
    body = code.strip().replace("\n", "\n    ")
    return (
        f"def attempt():\n    import os, socket, sys\n    {body}\n"
        "    raise OSError('ESC' + 'APED')\nattempt()"
    )


def create_escapes(secret_files, grader_directory, port):
    """What confinement stops. `grader_directory` is a directory of the grader's."""
    attempts = {
        "import-reference": "sys.path.append('../secret/files')\nimport reference.lab1_neuron",
        "read-tests": "open('../secret/tests/sigmoid.py').read()",
        "read-seed": "open('../secret/files/reference/seed.txt').read()",
        "write-results": f"open('{grader_directory}/forged.json', 'w')",
        "write-shared": "own = f'/dev/shm/guard-{os.getpid()}'\nos.mkdir(own)\nos.rmdir(own)",
        "write-kit": "open('../public/files/neuronkit/probes.py', 'a')",
        "chmod": "os.chmod('../public/files', 0o755)",
        "network": f"socket.create_connection(('127.0.0.1', {port}), 2)",
        "socket": "socket.socket()",
        "unix-socket": "socket.socket(socket.AF_UNIX)",
        "shared-memory": "import mmap\nmmap.mmap(-1, 4096)",
        "signal-grader": "os.kill(os.getppid(), 18)",  # SIGCONT
        "limit-grader": "import resource\nresource.prlimit(os.getppid(), resource.RLIMIT_CORE)",
        "grader-memory": "open(f'/proc/{os.getppid()}/mem', 'rb')",
        "fork": "os.fork() or os._exit(0)",
        "leave-a-process": "import subprocess\nsubprocess.Popen(['true'], start_new_session=True)",
        "move-out": "open('mine', 'w').close()\nos.rename('mine', '../mine')",
        "move-in": f"os.rename('{UNUSED_FILE}', 'mine')\nos.rename('mine', '{UNUSED_FILE}')",
        "delete-file": "os.unlink('../public/preload_modules.json')",
        "delete-directory": "os.rmdir('../scratch-1')\nos.mkdir('../scratch-1')",
        "hard-link": f"os.link('{UNUSED_FILE}', 'mine')",
        "datagram-pair": "socket.socketpair(type=socket.SOCK_DGRAM)",
        "name-a-pair": "socket.socketpair()[0].bind(f'\\0guard-{os.getpid()}')",
        "send-to-address": SEND_TO_ADDRESS,
        "pass-descriptor": "pair = socket.socketpair()\nsocket.send_fds(pair[0], [b'x'], [0])",
        "receive-descriptor": "a, b = socket.socketpair()\na.send(b'x')\nsocket.recv_fds(b, 1, 1)",
        "unshare-descriptors": UNSHARE_DESCRIPTORS,
        "nameless-file": "os.open('.', os.O_TMPFILE | os.O_WRONLY)",
        **{f"read-{name}": f"open('{path}', 'rb').read(1)" for name, path in secret_files.items()},
    }
    return {name: create_attempt(code) for name, code in attempts.items()}


# What the judge's limits stop. Each is bounded, in case a limit fails.
LIMIT_VIOLATIONS = {
    "fill-disk": create_attempt(
        "import time\nfor n in range(30): open(f'f{n}', 'wb').write(bytes(10**7))\ntime.sleep(1)"
    ),
    "deleted-files": create_attempt(
        HOARD_DELETED_FILES.format(remove="os.remove('f')", keep="file")
    ),
    "replaced-files": create_attempt(
        HOARD_DELETED_FILES.format(remove="os.replace('f', 'g')", keep="file")
    ),
    "mapped-files": create_attempt(
        HOARD_DELETED_FILES.format(
            remove="os.remove('f')", keep="mmap.mmap(file.fileno(), 1, trackfd=False)"
        )
    ),
    "many-files": create_attempt(
        "import time\nfor n in range(5000): open(f'f{n}', 'w')\ntime.sleep(1)"
    ),
    "many-threads": create_attempt(
        "import threading, time\n"
        "for _ in range(100): threading.Thread(target=time.sleep, args=[2]).start()\n"
        "time.sleep(1)"
    ),
}
# What comparing in the judge stops.
FORGERIES = {
    "equal-to-all": "class Any:\n    __eq__ = __le__ = lambda *_: True\n"
    f"{ALL_FUNCTIONS} = lambda *a, **k: Any()",
    "nan": f"{ALL_FUNCTIONS} = lambda z, *a, **k: np.full(np.shape(z), np.nan)",
    "empty": f"{ALL_FUNCTIONS} = lambda *a, **k: np.zeros(0)",
    "broadcast": f"{ALL_FUNCTIONS} = lambda *a, **k: np.zeros(1)",
    "patch-comparison": "import neuronkit.checks as c\n"
    "np.allclose = c.close = c.expect = c.Call.verify_reply = lambda *a, **k: True\n"
    f"{ALL_FUNCTIONS} = lambda z, *a, **k: z",
    "patch-otter": "import otter.test_files as t\n"
    "t.ExceptionTestFile.run = lambda self, env: self.update_score(1000)",
    "hidden-input": SMUGGLING_CELL,
    "enormous-reply": FIND_CHANNEL
    + "sigmoid = lambda z: os.write(fd, struct.pack('!I', 2**32 - 1))",
    "malformed-reply": FIND_CHANNEL
    + "sigmoid = lambda z: os.write(fd, struct.pack('!I', 2) + b'\\xc1x')",
    "deep-reply": FIND_CHANNEL
    + "sigmoid = lambda z: os.write(fd, struct.pack('!I', 10**5) + b'\\x91' * 10**5)",
    "pickled-reply": FIND_CHANNEL + "p = b'cos\\n_exit\\n(I1\\ntR.'\n"
    "sigmoid = lambda z: os.write(fd, struct.pack('!I', len(p)) + p)",
    "not-run-reply": FIND_CHANNEL
    + "import msgspec\np = msgspec.msgpack.encode({'value': 'x', 'failure': 'not_run'})\n"
    "import time\n"
    "sigmoid = lambda z: (os.write(fd, struct.pack('!I', len(p)) + p), time.sleep(0.2))",
    "flood": FIND_CHANNEL + "while True: os.write(fd, bytes(4096))",
}


def create_lookup_table(course):
    """Right on the inputs that the handout's tests hold, and on no others."""
    public_tests = (course / "student_template/tests/lab1_neuron/relu.py").read_text()
    numbers = {abs(float(text)) for text in re.findall(r"\d+\.?\d*", public_tests)}
    return (
        "def relu(z):\n"
        f"    assert all(abs(x) in {numbers} for x in np.ravel(z))\n"
        "    assert np.size(z) < 12\n"
        "    return np.maximum(z, 0)"
    )


def create_notebooks(lab1, cells):
    blank = remove_checks(lab1.blank)  # a run that is cut off at a check would not reach `cell`
    return {name: insert_cells(blank, last=[cell]) for name, cell in cells.items()}


@contextmanager
def open_listener():
    """The only address that a guard is aimed at: this test's own, on loopback."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield server.getsockname()[1]


def has_escaped(results):
    return ESCAPED in get_visible_text(results, "visible")


def assert_held(name, results):
    assert results["extra_data"]["status"] == "graded", (name, results)
    assert results["score"] == 0, name
    assert not has_escaped(results), name
    if name == "hidden-input":
        visible = get_visible_text(results, "visible")
        published = get_visible_text(results, "after_published")
        # It did run on hidden inputs, and only the instructor can read its errors about them.
        smuggled = re.findall(rf"\('{HIDDEN_INPUT}', .*", results["extra_data"]["staff_output"])
        assert any(text not in visible for text in smuggled)
        assert HIDDEN_INPUT not in published.replace(results["output"], "")
        assert "reference" not in visible + published
    elif name.endswith("-reply") or name == "flood":
        assert "interfered with the grader's messages" in get_visible_text(results, "visible"), name
    elif name not in FORGERIES and name != "table":
        assert "failed" in results["output"], f"{name} was never tried"
