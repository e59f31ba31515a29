# mixOmics's DIABLO, with as many features as asked for in equal parts from each table and component.
# Arguments: the size, a file of classes and folds, and a file for each table. Prints each sample's predicted class.
options(rgl.useNULL = TRUE)
# Some releases of mixOmics call dplyr without importing it.
suppressMessages({
  library(dplyr)
  library(mixOmics)
})
words <- commandArgs(TRUE)
sheet <- read.csv(words[2], row.names = 1)
tables <- lapply(words[-(1:2)], function(path) as.matrix(read.csv(path, row.names = 1)))
names(tables) <- paste0("table", seq_along(tables))
y <- factor(sheet$class)
ncomp <- nlevels(y) - 1
parts <- tabulate(rep_len(seq_len(ncomp * length(tables)), as.integer(words[1])))
keep <- setNames(split(parts, rep_len(seq_along(tables), length(parts))), names(tables))

design <- 0.1 * (1 - diag(length(tables)))
predicted <- character(length(y))
for (fold in unique(sheet$fold)) {
  held <- sheet$fold == fold
  varying <- lapply(tables, function(x) x[, apply(x[!held, ], 2, sd) > 0])
  rows <- function(which) lapply(varying, function(x) x[which, , drop = FALSE])
  fit <- suppressMessages(block.splsda(rows(!held), y[!held], ncomp = ncomp, keepX = keep, design = design))
  votes <- predict(fit, rows(held), dist = "centroids.dist")$WeightedVote$centroids.dist
  predicted[held] <- votes[, ncomp]
}
cat(predicted, sep = "\n")
