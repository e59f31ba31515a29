# Usage: Rscript fread.R FILE
# Prints the best of five times, in seconds, that data.table's fread takes on one thread.
path <- commandArgs(trailingOnly = TRUE)[1]
data.table::setDTthreads(1)
once <- function() system.time(data.table::fread(path, nThread = 1, showProgress = FALSE))[["elapsed"]]
cat(min(replicate(5, once())), "\n", sep = "")
