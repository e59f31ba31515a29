# Prints the seconds that stabs takes, and then the features that it selects, for each of some tables.
# Usage: Rscript stabs.R PFER DATA.csv...    (columns: sample, class, features...)

suppressPackageStartupMessages({
  library(stabs)
  library(glmnet)
})

words <- commandArgs(trailingOnly = TRUE)
set.seed(1)
for (path in words[-1]) {
  table <- data.table::fread(path, nThread = 1)
  x <- as.matrix(table[, -(1:2)])
  y <- factor(table[[2]])
  time <- system.time(
    fit <- suppressWarnings(stabsel(
      x, y,
      fitfun = glmnet.lasso, args.fitfun = list(family = "binomial"),
      cutoff = 0.75, PFER = as.numeric(words[1]), papply = lapply
    ))
  )
  cat(time[["elapsed"]], names(fit$selected), "\n")
}
