# Completion for bash, and for zsh after `autoload bashcompinit && bashcompinit`.
# Commands, flags and choices are read from the program's own --help.
# shellcheck shell=bash

_permsea() {
  local program=${COMP_WORDS[0]/#\~/$HOME} word=${COMP_WORDS[COMP_CWORD]}
  local previous=${COMP_WORDS[COMP_CWORD - 1]} command=() pattern offers offer
  ((COMP_CWORD > 1)) && command=("${COMP_WORDS[1]}")

  if [[ $word == -* ]]; then
    pattern='s/^ {1,10}(-[a-zA-Z], *)?(--[a-z0-9-]+).*/\2/p'
  elif ((COMP_CWORD == 1)); then
    pattern='/^subcommands:/I,/^$/s/^  ([a-z]+) .*/\1/p'
  elif [[ $previous =~ ^--[a-z0-9-]+$ ]]; then
    # Choices follow the flag as {a,b,c}, or begin its meaning as "a, b or c".
    pattern="/^ {1,10}$previous /!d; s/^[^{]*\{([^}]*)\}.*/\1/p; t
      s/.*  ([a-z0-9-]+(, [a-zA-Z0-9:-]+)*),? or ([a-z0-9-]+).*/\1,\3/p"
  fi
  COMPREPLY=()
  [[ -n ${pattern-} ]] || return 0

  offers=$("$program" "${command[@]}" --help 2>/dev/null | sed -En "$pattern" | tr ',' '\n')
  while read -r offer; do
    [[ -n $offer && $offer == "$word"* ]] && COMPREPLY+=("$offer")
  done <<<"$offers"
  return 0
}

# With nothing on offer, the shell completes file names.
complete -o default -F _permsea permsea
