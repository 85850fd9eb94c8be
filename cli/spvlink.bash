# shellcheck shell=bash
# Bash completion for spvlink. Commands, options and their values come from the program's own help.

_spvlink() {
    local program=${COMP_WORDS[0]} current=${COMP_WORDS[COMP_CWORD]}
    local previous=${COMP_WORDS[COMP_CWORD - 1]} commands command=link words='' files=-f
    if [[ $current == = ]]; then
        current=''
    elif [[ $previous == = ]]; then
        previous=${COMP_WORDS[COMP_CWORD - 2]}
    fi
    commands=$("$program" --help | sed -n '/^Options/q; s/^  spvlink \([a-z]*\) .*/\1/p')
    if ((COMP_CWORD > 1)) && [[ $'\n'$commands$'\n' == *$'\n'"${COMP_WORDS[1]}"$'\n'* ]]; then
        command=${COMP_WORDS[1]}
    fi

    local help value
    help=$("$program" "$command" --help)
    value=$(sed -n 's/^  \(-., \)\{0,1\}\(--[^ ]*\) \([^ ][^ ]*\)  .*/\2 \3/p' <<<"$help" |
        awk -v option="$previous" '$1 == option { print $2 }')

    case $value in
    *'|'*) words=${value//|/ } files='' ;;
    ENV) words='vulkan1.0 vulkan1.1 vulkan1.1spv1.4 vulkan1.2 vulkan1.3' files='' ;;
    PASSES) words=$("$program" --list-passes) files='' ;;
    *STAGE*) words=$(sed -n 's/,//g; s/ or / /; s/^STAGE is \(.*\)\./\1/p' <<<"$help") files='' ;;
    DIR) files=-d ;;
    *)
        if [[ $current == -* ]]; then
            words=$(sed -n 's/^  \(-[^ ,]*\)\(, \(-[^ ]*\)\)\{0,1\} .*/\1 \3/p' <<<"$help")
            words+=' --help --version --list-passes' files=''
        elif ((COMP_CWORD == 1)); then
            words=$commands
        elif [[ $command == run ]]; then
            files=-c
        fi
        ;;
    esac
    mapfile -t COMPREPLY < <(compgen -W "$words" ${files:+"$files"} -- "$current")
}

complete -o filenames -F _spvlink spvlink
