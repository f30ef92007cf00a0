# Sourced by the other scripts: moves to the repository's root, and says what is installed in .venv.
cd "$(dirname "${BASH_SOURCE[0]}")/.."

if [[ $OSTYPE == msys* || $OSTYPE == cygwin* ]]; then
    echo "Kafka's brokers do not run reliably on Windows itself. Run 'wsl --install', and clone kafka-lab inside WSL." >&2
    exit 1
fi

find_python() {
    for python in ${PYTHON:-python3 python3.14 python3.13 python3.12 python3.11 python}; do
        if python=$("$python" -c 'import sys; assert sys.version_info >= (3, 11); print(sys.executable)' 2>/dev/null); then
            return
        fi
    done
    echo "kafka-lab needs Python 3.11 or later. Install it, or set PYTHON to where it is." >&2
    exit 1
}

# The clone is installed again after a move, or a change to its dependencies or its extension.
stamp="$PWD $(cat pyproject.toml constraints.txt labext/package*.json labext/style/* labext/src/{,*/}*.ts* | cksum)"
stamp+="${KAFKA_LAB_NO_EXTENSION:+ without the extension}"

has_stamps() {
    local name
    for name in "$@"; do
        [[ -x .venv/bin/python && -f .venv/$name && $(< ".venv/$name") == "$stamp" ]] || return 1
    done
}

use_dev_venv() {
    if ! has_stamps installeddev sidebar-built; then
        find_python
        "$python" "$PWD/scripts/install" dev "$stamp"
    fi
    export PATH="$PWD/.venv/bin:$PATH"
}

# Modules are compiled when first used, not by the installer. Were that not kept, every worker would do it again.
unset PYTHONDONTWRITEBYTECODE
