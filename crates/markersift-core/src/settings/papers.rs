//! The papers that a methods section may cite.

use crate::schema::{Definition, Reference};

/// How a text cites a paper, and its full reference.
pub type Paper = (&'static str, &'static str);

/// `text`, which cites `papers`.
pub fn define(text: &str, papers: &[Paper]) -> Definition {
    let reference = |&(short, full): &Paper| Reference { short: short.into(), full: full.into() };
    Definition { text: text.into(), references: papers.iter().map(reference).collect() }
}

pub const BREIMAN: Paper =
    ("Breiman 2001", "Breiman L (2001). Random forests. Machine Learning 45(1):5–32.");
pub const CHEN: Paper = (
    "Chen et al. 2018",
    "Chen Q, Meng Z, Liu X, Jin Q, Su R (2018). Decision variants for the automatic determination of optimal feature subset in RF-RFE. Genes 9(6):301. doi:10.3390/genes9060301",
);
pub const COX: Paper = (
    "Cox 1972",
    "Cox DR (1972). Regression models and life-tables. Journal of the Royal Statistical Society, Series B 34(2):187–220.",
);
pub const DE_JAY: Paper = (
    "De Jay et al. 2013",
    "De Jay N, Papillon-Cavanagh S, Olsen C, El-Hachem N, Bontempi G, Haibe-Kains B (2013). mRMRe: an R package for parallelized mRMR ensemble feature selection. Bioinformatics 29(18):2365–2368. doi:10.1093/bioinformatics/btt383",
);
pub const FRIEDMAN: Paper = (
    "Friedman 1989",
    "Friedman JH (1989). Regularized discriminant analysis. Journal of the American Statistical Association 84(405):165–175.",
);
pub const GUYON: Paper = (
    "Guyon et al. 2002",
    "Guyon I, Weston J, Barnhill S, Vapnik V (2002). Gene selection for cancer classification using support vector machines. Machine Learning 46:389–422. doi:10.1023/A:1012487302797",
);
pub const KURSA_AND_RUDNICKI: Paper = (
    "Kursa and Rudnicki 2010",
    "Kursa MB, Rudnicki WR (2010). Feature selection with the Boruta package. Journal of Statistical Software 36(11):1–13. doi:10.18637/jss.v036.i11",
);
pub const MELIKECHI_AND_MILLER: Paper = (
    "Melikechi and Miller 2024",
    "Melikechi O, Miller JW (2024). Integrated path stability selection. arXiv:2403.15877.",
);
pub const NOGUEIRA: Paper = (
    "Nogueira et al. 2018",
    "Nogueira S, Sechidis K, Brown G (2018). On the stability of feature selection algorithms. Journal of Machine Learning Research 18(174):1–54.",
);
pub const PAUL: Paper = (
    "Paul et al. 2008",
    "Paul D, Bair E, Hastie T, Tibshirani R (2008). “Preconditioning” for feature selection and regression in high-dimensional problems. Annals of Statistics 36(4):1595–1618. doi:10.1214/009053607000000578",
);
pub const PENG: Paper = (
    "Peng et al. 2005",
    "Peng H, Long F, Ding C (2005). Feature selection based on mutual information: criteria of max-dependency, max-relevance, and min-redundancy. IEEE Transactions on Pattern Analysis and Machine Intelligence 27(8):1226–1238. doi:10.1109/TPAMI.2005.159",
);
pub const TSAMARDINOS: Paper = (
    "Tsamardinos et al. 2018",
    "Tsamardinos I, Greasidou E, Borboudakis G (2018). Bootstrapping the out-of-sample predictions for efficient and accurate cross-validation. Machine Learning 107(12):1895–1922. doi:10.1007/s10994-018-5714-4",
);
pub const YANG_AND_MOODY: Paper = (
    "Yang and Moody 1999",
    "Yang HH, Moody J (1999). Data visualization and feature selection: new algorithms for nongaussian data. Advances in Neural Information Processing Systems 12.",
);
pub const YANG: Paper = (
    "Yang et al. 2016",
    "Yang J, Zhou J, Zhu Z, Ma X, Ji Z (2016). Iterative ensemble feature selection for multiclass classification of imbalanced microarray data. Journal of Biological Research-Thessaloniki 23(Suppl 1):13. doi:10.1186/s40709-016-0045-8",
);
pub const YU_AND_LIU: Paper = (
    "Yu and Liu 2003",
    "Yu L, Liu H (2003). Feature selection for high-dimensional data: a fast correlation-based filter solution. Proceedings of the 20th International Conference on Machine Learning, 856–863.",
);
pub const ZOU_AND_HASTIE: Paper = (
    "Zou and Hastie 2005",
    "Zou H, Hastie T (2005). Regularization and variable selection via the elastic net. Journal of the Royal Statistical Society, Series B 67(2):301–320.",
);
