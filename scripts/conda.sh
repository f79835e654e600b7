# Sourced by the other scripts.

conda_tool() {
    type -P micromamba || type -P mamba || type -P conda && return
    echo "Setting up needs micromamba, mamba or conda. Install one of them," \
        "or take the pip route in README.md." >&2
    return 1
}

# conda_install PREFIX PACKAGE...
conda_install() {
    local tool action=install
    tool=$(conda_tool)
    [[ -d $1/conda-meta ]] || action=create
    "$tool" "$action" --yes --quiet --prefix "$1" --override-channels -c conda-forge "${@:2}"
}
