// Times one cross-validation of IEFS, assembled from WEKA's SMOTE, information gain and 3-NN, and prints the seconds.
//
//   java -XX:+UseSerialGC -cp weka.jar Iefs.java FILE [ROUNDS=4] [SIZE_PER_CLASS=20] [FOLDS=3]
//
// FILE has the columns sample, class, and then the features. The accuracy goes to stderr.

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import weka.attributeSelection.InfoGainAttributeEval;
import weka.attributeSelection.Ranker;
import weka.classifiers.lazy.IBk;
import weka.core.Attribute;
import weka.core.FastVector;
import weka.core.Instance;
import weka.core.Instances;
import weka.core.Utils;
import weka.filters.Filter;
import weka.filters.supervised.instance.SMOTE;
import weka.filters.unsupervised.attribute.Remove;

public class Iefs {
    public static void main(String[] arguments) throws Exception {
        int rounds = arguments.length > 1 ? Integer.parseInt(arguments[1]) : 4;
        int size = arguments.length > 2 ? Integer.parseInt(arguments[2]) : 20;
        int folds = arguments.length > 3 ? Integer.parseInt(arguments[3]) : 3;
        Instances data = read(Path.of(arguments[0]));

        long start = System.nanoTime();
        data.randomize(new Random(1));
        data.stratify(folds);
        int correct = 0;
        for (int fold = 0; fold < folds; fold++) {
            Instances train = data.trainCV(folds, fold), test = data.testCV(folds, fold);
            double[][] scores = new double[test.numInstances()][data.numClasses()];
            for (int target = 0; target < data.numClasses(); target++) {
                Instances panel = select(againstRest(train, target), rounds, size);
                IBk knn = new IBk(3);
                knn.buildClassifier(panel);
                for (int row = 0; row < scores.length; row++) {
                    scores[row][target] = knn.distributionForInstance(project(test.instance(row), panel))[1];
                }
            }
            for (int row = 0; row < scores.length; row++) {
                correct += Utils.maxIndex(scores[row]) == test.instance(row).classValue() ? 1 : 0;
            }
        }
        System.out.println((System.nanoTime() - start) / 1e9);
        System.err.printf("accuracy %.3f%n", (double) correct / data.numInstances());
    }

    /** The resampled rows of a two-class problem, with the chosen features. */
    static Instances select(Instances data, int rounds, int size) throws Exception {
        int[] counts = data.attributeStats(data.classIndex()).nominalCounts;
        int minority = Utils.minIndex(counts), gap = Math.abs(counts[0] - counts[1]);
        int originals = data.numInstances(), features = data.numAttributes() - 1;
        for (int round = 1; round <= rounds; round++) {
            double share = (double) round / rounds;
            int added = data.numInstances() - originals, members = counts[minority] + added;
            long wanted = Math.round(share * gap) - added;
            if (wanted > 0) {
                SMOTE smote = new SMOTE();
                smote.setClassValue(String.valueOf(minority + 1));
                smote.setNearestNeighbors(Math.min(5, members - 1));
                // WEKA rounds the count down.
                smote.setPercentage(100 * (wanted + 0.5) / members);
                smote.setInputFormat(data);
                data = Filter.useFilter(data, smote);
            }
            InfoGainAttributeEval gain = new InfoGainAttributeEval();
            gain.buildEvaluator(data);
            IntStream best = Arrays.stream(new Ranker().search(gain, data))
                    .limit(features - Math.round(share * (features - size)));
            Remove keep = new Remove();
            keep.setAttributeIndicesArray(IntStream.concat(best.sorted(), IntStream.of(data.classIndex())).toArray());
            keep.setInvertSelection(true);
            keep.setInputFormat(data);
            data = Filter.useFilter(data, keep);
        }
        return data;
    }

    static Instances againstRest(Instances data, int target) {
        Instances binary = empty(data.numAttributes() - 1, List.of("rest", "target"));
        for (int row = 0; row < data.numInstances(); row++) {
            double[] values = data.instance(row).toDoubleArray();
            values[data.classIndex()] = values[data.classIndex()] == target ? 1 : 0;
            binary.add(new Instance(1, values));
        }
        return binary;
    }

    static Instance project(Instance row, Instances panel) {
        Instance projected = new Instance(panel.numAttributes());
        projected.setDataset(panel);
        for (int column = 0; column < panel.classIndex(); column++) {
            projected.setValue(column, row.value(Integer.parseInt(panel.attribute(column).name())));
        }
        return projected;
    }

    /** Features named by their index, and then the class. */
    static Instances empty(int features, List<String> classes) {
        FastVector attributes = new FastVector(features + 1), names = new FastVector();
        IntStream.range(0, features).forEach(column -> attributes.addElement(new Attribute(String.valueOf(column))));
        classes.forEach(names::addElement);
        attributes.addElement(new Attribute("class", names));
        Instances data = new Instances("table", attributes, 0);
        data.setClassIndex(features);
        return data;
    }

    static Instances read(Path file) throws Exception {
        List<String[]> rows = Files.readAllLines(file).stream().skip(1).map(line -> line.split(",")).toList();
        List<String> classes = rows.stream().map(cells -> cells[1]).distinct().toList();
        Instances data = empty(rows.get(0).length - 2, classes);
        for (String[] cells : rows) {
            double[] features = Arrays.stream(cells).skip(2).mapToDouble(Double::parseDouble).toArray();
            double[] values = Arrays.copyOf(features, features.length + 1);
            values[features.length] = classes.indexOf(cells[1]);
            data.add(new Instance(1, values));
        }
        return data;
    }
}
