# Prints the seconds that glmnet takes for the multinomial lasso path, on one thread, without reading the file.
# Usage: Rscript glmnet.R DATA.csv    (columns: sample, class, features...)

suppressPackageStartupMessages(library(glmnet))

table <- data.table::fread(commandArgs(trailingOnly = TRUE)[1], nThread = 1)
x <- as.matrix(table[, -(1:2)])
y <- factor(table[[2]])

# glmnet warns of any class with fewer than 8 samples.
time <- system.time(suppressWarnings(glmnet(x, y, family = "multinomial", alpha = 1)))
cat(time[["elapsed"]], "\n", sep = "")
