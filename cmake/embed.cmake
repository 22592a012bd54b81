# Writes the text of FROM to TO as one raw string literal.
file(READ ${FROM} text)
file(WRITE ${TO} "R\"permsea(${text})permsea\"\n")
