"""A copy of Gradescope's container in a folder: its layout, and no more powers than Docker gives.

Run as a script, this enters the folder and runs a command there. The mounts are private to it.
"""

import ctypes
import errno
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

CAPABILITIES = (
    "-all,+audit_write,+chown,+dac_override,+fowner,+fsetid,+kill,+mknod,+net_bind_service,"
    "+net_raw,+setfcap,+setgid,+setpcap,+setuid,+sys_chroot"
)
LANDLOCK, NEW_USER_NAMESPACE = (444, 445, 446), 0x10000000
ALLOW, FAIL_WITH, MASKED_EQUAL = 0x7FFF0000, 0x00050000, 7


def unpack(bundle, root):
    home = root / "autograder"
    shutil.rmtree(home, ignore_errors=True)
    with ZipFile(bundle) as archive:
        for entry in archive.infolist():
            Path(archive.extract(entry, home / "source")).chmod(entry.external_attr >> 16)
    shutil.copy(home / "source/run_autograder", home)


def upload(root, files):
    """Everything is left open to everyone, so that closing it is the autograder's work."""
    home = root / "autograder"
    for folder in (home / "submission", home / "results", root / "tmp"):
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        folder.chmod(0o777)
    home.chmod(0o755)
    (home / "submission_metadata.json").write_text('{"previous_submissions": []}')
    for name, content in files.items():
        (home / "submission" / name).write_text(content, encoding="utf-8")


def command(root, *arguments, borrowed=()):
    """`borrowed` pairs folders of this machine with the places where they appear, read-only."""
    mounts = json.dumps([list(map(str, pair)) for pair in borrowed])
    return ["unshare", "--mount", sys.executable, __file__, root, mounts, *arguments]


def results(root):
    return json.loads((root / "autograder/results/results.json").read_bytes())


def _enter(root, borrowed):
    def mount(place, *arguments):
        Path(root + place).mkdir(parents=True, exist_ok=True)
        subprocess.run(["mount", *arguments, root + place], check=True)

    os.umask(0o022)
    for folder, place in borrowed:
        mount(place, "--bind", "--read-only", folder)
    mount("/proc", "--types", "proc", "proc")
    mount("/sys", "--bind", "--read-only", "/sys")
    mount("/dev", "--types", "tmpfs", "--options", "mode=755", "dev")
    mount("/dev/shm", "--types", "tmpfs", "shm")
    subprocess.run(["cp", "--archive", "/dev/null", "/dev/urandom", f"{root}/dev"], check=True)
    _deny_landlock_and_user_namespaces()
    os.chroot(root)
    os.chdir("/autograder")


def _deny_landlock_and_user_namespaces():
    library = ctypes.CDLL("libseccomp.so.2")
    library.seccomp_init.restype = ctypes.c_void_p
    rules, absent = ctypes.c_void_p(library.seccomp_init(ALLOW)), FAIL_WITH | errno.ENOSYS
    number = library.seccomp_syscall_resolve_name
    for call in (*LANDLOCK, number(b"clone3")):
        assert library.seccomp_rule_add_array(rules, absent, call, 0, None) == 0
    flag = (ctypes.c_uint64 * 3)(MASKED_EQUAL << 32, NEW_USER_NAMESPACE, NEW_USER_NAMESPACE)
    for call in (number(b"clone"), number(b"unshare")):
        assert library.seccomp_rule_add_array(rules, absent, call, 1, flag) == 0
    assert library.seccomp_load(rules) == 0


if __name__ == "__main__":
    _enter(sys.argv[1], json.loads(sys.argv[2]))
    # A package index may need this machine's certificates.
    kept = {name: value for name, value in os.environ.items() if "CERT" in name}
    environment = kept | {"HOME": "/root", "PATH": "/usr/sbin:/usr/bin:/sbin:/bin"}
    os.execvpe("setpriv", ["setpriv", "--bounding-set", CAPABILITIES, *sys.argv[3:]], environment)
