# Identifiers of any type and encoding, to the UTF-8 that the library compares.

# NA becomes "".
as_text <- function(values, subject) {
  text <- as.character(values)
  if (is.double(values) && !is.object(values)) {
    # as.character() would write the Entrez id 100000 as 1e+05.
    whole <- is.finite(values) & values == trunc(values)
    text[whole] <- sprintf("%.0f", values[whole])
  }
  text[is.na(text)] <- ""
  foreign <- grepl("[^\001-\177]", text, perl = TRUE, useBytes = TRUE)
  if (any(foreign)) text[foreign] <- as_utf8(text[foreign], subject)
  text
}

as_utf8 <- function(text, subject) {
  locale <- l10n_info()
  known <- Encoding(text) == "latin1" | Encoding(text) == "unknown" & locale[["Latin-1"]]
  text[known] <- enc2utf8(text[known])
  invalid <- !validUTF8(text)
  if (any(invalid)) {
    text[invalid] <- iconv(text[invalid], "CP1252", "UTF-8", sub = "byte")
    note("encoding", subject, "names that are not UTF-8 were read as Windows-1252: ",
         examples(unique(text[invalid])))
  }
  Encoding(text) <- "UTF-8"
  text
}

# Without what `match = "loose"` ignores: letter case, and the version of an accession.
folded <- function(ids) {
  toupper(sub("^(ENS[A-Z]*[0-9]+|[NX][MRP]_[0-9]+)[.][0-9]+$", "\\1", ids, perl = TRUE))
}

# "adj.P.Val" becomes "adjpval".
plain_heading <- function(headings) gsub("[^a-z0-9]", "", tolower(headings))
