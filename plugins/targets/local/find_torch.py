"""Says whether this Python can run the harness, without the seconds that importing PyTorch takes."""

import importlib.util
import json
import site
import sys

usable = sys.version_info >= (3, 10) and importlib.util.find_spec("torch") is not None
folders = [path for path in [*sys.path, site.getusersitepackages()] if path]
print(json.dumps({"usable": usable, "executable": sys.executable, "folders": folders}))
