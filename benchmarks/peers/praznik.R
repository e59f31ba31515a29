# Times praznik's mRMR or JMI on one thread, its own binning included, and prints the seconds.
#
#   Rscript praznik.R FILE mrmr|jmi [SIZE=50]
#
# FILE has the columns sample, class, and then the features.

arguments <- commandArgs(trailingOnly = TRUE)
select <- switch(arguments[2], mrmr = praznik::MRMR, jmi = praznik::JMI, stop("the method is mrmr or jmi"))
size <- if (length(arguments) > 2) as.integer(arguments[3]) else 50L

table <- data.table::fread(arguments[1], data.table = FALSE, nThread = 1)
# praznik takes integers as categories, and cuts only doubles into ten bins of equal width.
x <- list2DF(lapply(table[-(1:2)], as.double))
y <- factor(table[[2]])

cat(system.time(select(x, y, k = size, threads = 1))[["elapsed"]], "\n", sep = "")
