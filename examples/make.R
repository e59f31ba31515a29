# Makes the example from the Bioconductor package ALL: Rscript make.R path/to/ALL.rda
load(commandArgs(trailingOnly = TRUE)[1])
values <- get("exprs", attr(ALL, "assayData"))
patients <- attr(attr(ALL, "phenoData"), "data")

kept <- patients$mol.biol %in% c("NEG", "BCR/ABL", "ALL1/AF4", "E2A/PBX1")
values <- values[, kept]
patients <- patients[kept, ]
probes <- sort(order(apply(values, 1, var), decreasing = TRUE)[1:2000])

ids <- paste0("P", rownames(patients))
table <- data.frame(sample = ids, mol.biol = patients$mol.biol, round(t(values[probes, ]), 2), check.names = FALSE)
write.csv(table, gzfile("leukaemia.csv.gz", compression = 9), row.names = FALSE, quote = FALSE)
sheet <- data.frame(sample = ids, sex = patients$sex, age = patients$age, lineage = substr(patients$BT, 1, 1))
date <- function(text) as.Date(text, "%m/%d/%Y")
sheet$remission_days <- as.numeric(date(patients$`date last seen`) - date(patients$date.cr))
sheet$relapse <- patients$relapse
write.csv(sheet, "patients.csv", row.names = FALSE, quote = FALSE)
