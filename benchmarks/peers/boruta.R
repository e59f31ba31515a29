# Boruta on one thread. For each seed it prints a line: the seconds, then 1 for each confirmed feature and 0 otherwise.
#
#   Rscript boruta.R FILE SEEDS    (columns: sample, class, features...)

arguments <- commandArgs(trailingOnly = TRUE)
table <- data.table::fread(arguments[1], nThread = 1, data.table = FALSE)
for (seed in seq_len(as.integer(arguments[2]))) {
  set.seed(seed)
  time <- system.time(found <- Boruta::Boruta(table[, -(1:2)], factor(table[[2]]), getImp = Boruta::getImpRfZ, num.threads = 1))
  cat(time[["elapsed"]], as.integer(found$finalDecision == "Confirmed"), "\n")
}
