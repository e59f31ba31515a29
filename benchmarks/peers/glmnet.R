# glmnet on one thread, warm, without reading the file. FILE has the columns sample, then class, y, or time and event,
# then the features. FOLDS has each sample's fold, a line each.
#
#   Rscript glmnet.R FILE path           the best seconds for the lasso path
#   Rscript glmnet.R FILE nested FOLDS   the seconds for cv.glmnet in each fold and on all samples
#   Rscript glmnet.R FILE entries FOLDS  for each fold, a line: the first 50 features to enter its path, counted from 0

suppressPackageStartupMessages(library(glmnet))

words <- commandArgs(trailingOnly = TRUE)
table <- data.table::fread(words[1], nThread = 1)
outcome <- names(table)[2]
x <- as.matrix(table[, -seq_len(2 + (outcome == "time")), with = FALSE])
y <- switch(outcome, class = factor(table$class), y = table$y, time = survival::Surv(table$time, table$event))
family <- switch(outcome, class = if (nlevels(y) == 2) "binomial" else "multinomial", y = "gaussian", time = "cox")
folds <- if (length(words) > 2) scan(words[3], quiet = TRUE)

# Classes count equally, and gaps take the median. glmnet warns of any class with fewer than 8 samples.
on_rows <- function(fit, rows, ...) {
  own <- x[rows, ]
  if (anyNA(own)) own <- na.replace(own, apply(own, 2, median, na.rm = TRUE))
  weights <- if (is.factor(y)) 1 / tabulate(y[rows])[y[rows]]
  suppressWarnings(fit(own, y[rows], family = family, weights = weights, ...))
}
seconds <- function(work) system.time(work)[["elapsed"]]
training_rows <- lapply(sort(unique(folds)), function(fold) folds != fold)

entries <- function(rows) {
  path <- on_rows(glmnet, rows, lambda.min.ratio = 1e-3, dfmax = 150)$beta
  sizes <- as.matrix(if (is.list(path)) Reduce(`+`, lapply(path, abs)) else abs(path))
  first <- max.col(cbind(sizes > 0, TRUE), "first")
  at_entry <- cbind(sizes, 0)[cbind(seq_along(first), first)] * apply(x[rows, ], 2, sd, na.rm = TRUE)
  cat(head(order(first, -at_entry), 50) - 1, "\n")
}

set.seed(1)
invisible(on_rows(glmnet, TRUE, nlambda = 3, lambda.min.ratio = 0.9))
invisible(switch(words[2],
  path = cat(min(replicate(3, seconds(suppressWarnings(glmnet(x, y, family = family)))))),
  nested = cat(seconds(for (rows in c(training_rows, TRUE)) on_rows(cv.glmnet, rows))),
  entries = lapply(training_rows, entries)
))
