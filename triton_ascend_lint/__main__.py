import os
import sys

if __name__ == "__main__":
    # `python -m` puts the working folder first on the path, where the checked code could pose as a library or plugin.
    if sys.path[0] in ("", os.getcwd()):
        del sys.path[0]
    from triton_ascend_lint.cli.main import main

    main()
