# glmnet, ranger and survival on one thread. FILE has the columns sample, then y or time and event, then the features.
# Times leave out reading.
#
#   Rscript outcomes.R FILE panels FOLDS      for each sample, the held-out predictions of the lasso and the elastic
#                                             net, cut at 10 and 20 features; FOLDS has each sample's fold, a line each
#   Rscript outcomes.R FILE path              the best seconds for the lasso path
#   Rscript outcomes.R FILE entries ALPHA     for each feature, the lambda at which it enters the path
#   Rscript outcomes.R FILE forest            the best seconds for 500 trees with permutation importance
#   Rscript outcomes.R FILE seeds COUNT RULE  for each seed, a line: the out-of-bag R2 or concordance

suppressPackageStartupMessages({
  library(glmnet)
  library(survival)
})

arguments <- commandArgs(trailingOnly = TRUE)
table <- read.csv(arguments[1], row.names = 1)
is_survival <- names(table)[1] == "time"
x <- as.matrix(table[, -seq_len(1 + is_survival)])
y <- if (is_survival) Surv(table$time, table$event) else table$y

path <- function(x, y, alpha, ...) {
  fit <- function(...) suppressWarnings(glmnet(x, y, alpha = alpha, ...))
  if (is_survival) fit(family = "cox", cox.ties = "efron", ...) else fit(...)
}
grow <- function(rule = if (is_survival) "maxstat" else "variance", ...) {
  ranger::ranger(x = x, y = y, splitrule = rule, num.threads = 1, verbose = FALSE, ...)
}
best_time <- function(work) {
  times <- c()
  while (sum(times) < 4) {
    start <- Sys.time()
    work()
    times <- c(times, as.numeric(Sys.time() - start, units = "secs"))
  }
  min(times)
}

panels <- function(folds) {
  predicted <- matrix(0, nrow(x), 4, dimnames = list(NULL, c("lasso 10", "lasso 20", "net 10", "net 20")))
  for (held in split(seq_along(folds), folds)) {
    for (kind in 1:2) {
      fit <- path(x[-held, ], y[-held], c(1, 0.5)[kind], dfmax = 40)
      steps <- sapply(c(10, 20), function(size) max(which(fit$df <= size)))
      predicted[held, 2 * kind - 1:0] <- predict(fit, x[held, ], s = fit$lambda[steps])
    }
  }
  write.csv(predicted, row.names = FALSE)
}

entries <- function(alpha) {
  # glmnet's Cox path differs between raw values and their standard scores. Ours is that of the standard scores.
  fit <- path(scale(x), y, alpha, dfmax = 40)
  apply(as.matrix(fit$beta) != 0, 1, function(is_in) max(fit$lambda[is_in], 0))
}

set.seed(1)
number <- suppressWarnings(as.numeric(arguments[3]))
invisible(switch(arguments[2],
  panels = panels(scan(arguments[3], quiet = TRUE)),
  path = cat(best_time(function() path(x, y, 1))),
  entries = cat(entries(number)),
  forest = cat(best_time(function() grow(importance = "permutation"))),
  seeds = cat(sapply(seq_len(number), function(seed) {
    forest <- grow(arguments[4], seed = 1000 * seed + 7)
    if (is_survival) 1 - forest$prediction.error else 1 - forest$prediction.error / mean((y - mean(y))^2)
  }))
))
