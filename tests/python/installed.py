"""installed.py CMAKE BUILD CONFIG ARGUMENT...: installs the module in a temporary folder, and runs Python there."""

import os
import subprocess
import sys
import tempfile

if __name__ == "__main__":
    cmake, build, config, *arguments = sys.argv[1:]
    with tempfile.TemporaryDirectory(prefix="scree-") as folder:
        subprocess.run([cmake, "--install", build, "--config", config, "--component", "python", "--prefix", folder],
                       check=True, stdout=subprocess.DEVNULL)
        environment = {**os.environ, "PYTHONPATH": folder, "PYTHONDONTWRITEBYTECODE": "1"}
        sys.exit(subprocess.run([sys.executable, *arguments], cwd=folder, env=environment).returncode)
