source("data.R", local = TRUE)
refused <- function(pattern, ...) {
  error <- tryCatch(preranked(..., quiet = TRUE), permsea_input_error = conditionMessage)
  is.character(error) && grepl(pattern, error, fixed = TRUE)
}

expect_true(refused("`ranks` is without names", unname(ranks), sets))
expect_true(refused("use permsea::overlap()", genes, sets))
expect_true(refused("the rows have no names", matrix(ranks), sets))
expect_true(refused("`score_column`", data.frame(genes, a = ranks, b = ranks), sets))
expect_true(refused("`id_column`", data.frame(t = unname(ranks))[-1, , drop = FALSE], sets))
expect_true(refused("\"low\"", data.frame(t = replace(ranks, 9, "low"), logFC = ranks), sets))
expect_true(refused("no gene of the sets", ranks, list(s = letters)))
expect_true(refused("set 2 has no name", ranks, list(s = genes, genes)))
expect_true(refused("s is of class list", ranks, list(s = list(genes))))
expect_true(refused("absent.gmt: cannot open", ranks, "absent.gmt"))
expect_true(refused("`sets` is empty", ranks, list()))

expect_true(refused("`permutations = 1.5` is not allowed", ranks, sets, permutations = 1.5))
expect_true(refused("`permutations = 0` is not allowed", ranks, sets, permutations = 0))
expect_true(refused("`seed = -1` is not allowed", ranks, sets, seed = -1))
expect_true(refused("`weight = NA` is not allowed", ranks, sets, weight = NA))
expect_true(refused("`min_size = 40` is above `max_size = 30`", ranks, sets, min_size = 40,
                    max_size = 30))
expect_true(refused("`alternative = \"up\"` is not allowed\n  Choose from: two-sided, greater",
                    ranks, sets, alternative = "up"))
expect_true(refused("`permutation_num` is no option", ranks, sets, permutation_num = 5))
expect_true(refused("`device", ranks, sets, device = "tpu"))

expect_identical(preranked(ranks, sets, permutations = 1e3, max_size = Inf, quiet = TRUE,
                           alternative = "two.sided")$contrasts$permutations, 1000)
