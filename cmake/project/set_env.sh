# The vendor's name for `eval "$(belay env)"`. Source it from bash or zsh.
eval "$("$(dirname "${BASH_SOURCE[0]:-$0}")/bin/belay" env)"
