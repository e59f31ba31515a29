# ranger on one thread. FILE has the columns sample, class, and then the features. Times leave out reading.
#
#   Rscript ranger.R FILE time          the best seconds for 500 trees with permutation importance
#   Rscript ranger.R FILE seeds COUNT   for each seed, a line: the out-of-bag accuracy, then each importance
#   Rscript ranger.R FILE chen          the seconds for Chen's job: ten folds, drop 1, 500 trees, the vote

arguments <- commandArgs(trailingOnly = TRUE)
table <- data.table::fread(arguments[1], nThread = 1)
x <- as.matrix(table[, -(1:2)])
y <- factor(table[[2]])

grow <- function(x, y, importance = "permutation", ...) {
  ranger::ranger(x = x, y = y, importance = importance, num.threads = 1, verbose = FALSE, ...)
}
classify <- function(forest, x) predict(forest, x, num.threads = 1)$predictions
balanced <- function(truth, predicted) mean(tapply(truth == predicted, truth, mean))
elapsed <- function(work) {
  start <- Sys.time()
  force(work)
  as.numeric(Sys.time() - start, units = "secs")
}

# The smallest subset of highest score on the next fold.
subset_of <- function(fold, folds) {
  scoring <- folds == fold %% 10 + 1
  fitting <- folds != fold & !scoring
  alive <- seq_len(ncol(x))
  best <- 0
  while (length(alive) > 0) {
    forest <- grow(x[fitting, alive, drop = FALSE], y[fitting])
    score <- balanced(y[scoring], classify(forest, x[scoring, alive, drop = FALSE]))
    if (score >= best) {
      best <- score
      chosen <- alive
    }
    alive <- alive[-which.min(forest$variable.importance)]
  }
  chosen
}

chen <- function() {
  folds <- integer(length(y))
  folds[order(y, sample(length(y)))] <- rep_len(1:10, length(y))
  votes <- tabulate(unlist(lapply(1:10, subset_of, folds)), ncol(x))
  sapply(seq_len(max(votes)) - 1, function(threshold) {
    part <- x[, votes > threshold, drop = FALSE]
    test <- function(fold) {
      classify(grow(part[folds != fold, , drop = FALSE], y[folds != fold], "none"), part[folds == fold, , drop = FALSE])
    }
    balanced(y, unsplit(lapply(1:10, test), folds))
  })
}

set.seed(1)
if (arguments[2] == "time") {
  times <- c()
  while (sum(times) < 4) times <- c(times, elapsed(grow(x, y)))
  cat(min(times), "\n")
} else if (arguments[2] == "seeds") {
  for (seed in seq_len(as.integer(arguments[3]))) {
    forest <- grow(x, y, seed = 1000 * seed + 7)
    cat(1 - forest$prediction.error, forest$variable.importance, "\n")
  }
} else {
  cat(elapsed(chen()), "\n")
}
