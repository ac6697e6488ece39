"""The figures that Chen, Xu, He and Wang (2015) and Lee and Chen's poster (2017) print. None is ours."""

type Table = dict[str, tuple[float | None, ...]]

# avgSim, globalSim
WORDSIM: Table = {
    "Huang et al.": (64.2, 22.8),
    "Unified-WSR": (41.4, None),
    "NP-MSSG": (68.6, 69.1),
    "MSSG": (70.9, 69.2),
    "Random-VMSSG": (63.3, 69.1),
    "Average-VMSSG": (61.5, 69.2),
    "CNN-VMSSG": (64.4, 69.8),
    "Pruned TF-IDF": (73.4, None),
    "ESA": (None, 75.0),
    "Tiered TF-IDF": (76.9, None),
}
# globalSim, avgSim, avgSimC, localSim
SCWS: Table = {
    "Huang et al.": (58.6, 62.8, 65.7, 26.1),
    "Unified-WSR": (64.2, 66.2, 68.9, None),
    "NP-MSSG": (65.5, 67.3, 69.1, 59.8),
    "MSSG": (65.3, 67.2, 69.3, 57.3),
    "Random-VMSSG": (65.4, 65.3, 65.7, 58.1),
    "Average-VMSSG": (65.5, 64.9, 65.9, 59.2),
    "CNN-VMSSG": (66.3, 65.7, 66.4, 61.1),
}
WORDREP_PAIRS = {
    "Antonym": 973,
    "Attribute": 184,
    "Causes": 26,
    "DerivedFrom": 6119,
    "Entails": 114,
    "HasContext": 1149,
    "InstanceOf": 1314,
    "IsA": 10615,
    "MadeOf": 63,
    "MemberOf": 406,
    "PartOf": 1029,
    "RelatedTo": 102,
    "SimilarTo": 3489,
}
WORDREP_SUBTASKS: Table = {
    "C&W": (0.28, 0.22, 0.00, 0.05, 0.05, 0.12, 0.08, 0.07, 0.03, 0.08, 0.31, 0.00, 0.02),
    "CBOW": (4.57, 1.18, 1.08, 0.63, 0.38, 0.35, 0.58, 0.67, 0.72, 1.06, 1.27, 0.05, 0.29),
    "MSSG": (0.25, 0.03, 0.31, 0.09, 0.49, 1.73, 2.52, 0.15, 0.80, 0.14, 1.50, 0.12, 0.03),
    "NP-MSSG": (0.10, 0.15, 0.31, 0.05, 0.34, 1.56, 2.34, 0.08, 0.48, 0.86, 0.73, 0.11, 0.01),
    "CNN-VMSSG": (1.01, 1.63, 1.23, 0.17, 1.29, 1.41, 2.46, 0.86, 1.28, 0.90, 0.48, 1.28, 0.12),
}
WORDREP: Table = {"C&W": (0.06,), "CBOW": (0.66,), "MSSG": (0.17,), "NP-MSSG": (0.11,), "CNN-VMSSG": (0.67,)}
EFFECT: Table = {
    "OnlySL": (61.0,),
    "OnlyGraph": (59.6,),
    "Hybrid": (63.4,),
    "Unified-WSR": (65.0,),
    "Random-VMSSG": (62.7,),
    "Average-VMSSG": (63.4,),
    "CNN-VMSSG": (66.1,),
}
# P, R and F1 of +Effect, -Effect and Null
EFFECT_CLASSES: Table = {
    "OnlySL": (58.4, 40.0, 47.5, 77.8, 31.6, 44.9, 44.0, 81.3, 57.1),
    "OnlyGraph": (70.1, 36.4, 48.0, 65.1, 56.2, 60.3, 47.3, 67.9, 55.7),
    "Hybrid": (61.0, 73.5, 66.7, 71.7, 66.9, 69.2, 55.6, 52.0, 53.8),
    "Unified-WSR": (60.0, 40.2, 48.1, 70.8, 79.7, 75.0, 61.6, 65.0, 63.3),
    "Random-VMSSG": (61.1, 61.3, 61.2, 65.7, 76.1, 70.5, 60.3, 64.3, 62.2),
    "Average-VMSSG": (61.9, 61.6, 61.8, 66.3, 76.3, 70.9, 61.1, 64.7, 62.8),
    "CNN-VMSSG": (65.1, 63.4, 64.2, 68.0, 76.6, 72.0, 64.5, 67.1, 65.8),
}
# MaxSimC, AvgSimC. The poster has one row for Neelakantan et al., with a figure from each of their models.
POSTER_SCWS: Table = {
    "Huang et al.": (26.1, 65.7),
    "NP-MSSG": (60.1, None),
    "MSSG": (None, 69.3),
    "Tian et al.": (63.6, 65.4),
    "CRP": (66.6, 66.8),
    "Bartunov et al.": (53.8, 61.2),
    "Qiu et al.": (64.9, 66.1),
    "MUSE-Policy": (66.1, 67.4),
    "MUSE-Greedy": (66.3, 68.3),
    "MUSE-ε-Greedy": (67.4, 68.6),
    "MUSE-Boltzmann": (67.9, 68.7),
}
# ESL-50, RD-300, TOEFL-80
SYNONYMS: Table = {
    "Global Context": (47.73, 45.07, 60.87),
    "Skip-gram": (52.08, 55.66, 66.67),
    "IMS+SkipGram": (41.67, 53.77, 66.67),
    "EM": (27.08, 33.96, 40.00),
    "MSSG": (57.14, 58.93, 78.26),
    "CRP": (50.00, 55.36, 82.61),
    "MUSE-Policy": (52.38, 51.79, 79.71),
    "MUSE-Greedy": (57.14, 58.93, 79.71),
    "MUSE-ε-Greedy": (61.90, 62.50, 84.06),
    "MUSE-Boltzmann": (64.29, 66.07, 88.41),
    "Retro-GlobalContext": (63.64, 66.20, 71.01),
    "Retro-SkipGram": (56.25, 65.09, 73.33),
}
# For each word and system: its number of senses, and the first few senses' nearest words.
NEIGHBOURS = {
    "bank": {
        "C&W": (1, "district"),
        "Skip-gram": (1, "banks"),
        "Huang et al.": (10, "memorabilia, harbour, cash"),
        "Unified-WSR": (18, "banking concern, incline, blood bank"),
        "MSSG": (3, "banks, savings, river"),
        "NP-MSSG": (2, "banks, banking"),
        "CNN-VMSSG": (18, "HDFC, mouth, credit"),
    },
    "star": {
        "C&W": (1, "fist"),
        "Skip-gram": (1, "stars"),
        "Huang et al.": (10, "princess, silver, energy"),
        "Unified-WSR": (12, "supergiant, ace, starlet"),
        "MSSG": (3, "stars, trek, superstar"),
        "NP-MSSG": (2, "wars, stars"),
        "CNN-VMSSG": (12, "cast, galaxies, Carradine"),
    },
    "plant": {
        "C&W": (1, "yeast"),
        "Skip-gram": (1, "plants"),
        "Huang et al.": (10, "insect, robust, food"),
        "Unified-WSR": (10, "industrial plant, plant life, dodge"),
        "MSSG": (3, "plants, factory, flowering"),
        "NP-MSSG": (4, "stars, Fabaceae, manufacturing"),
        "CNN-VMSSG": (10, "mill, power, GWh"),
    },
}
# Sentences of our own for the meanings that the poster shows, with its word and first collocates.
COLLOCATES = {
    "The two teams ended the season in a tie for first place.": ("tie", "scoreless, otl, shootout"),
    "He always wore a white shirt and a silk tie to the office.": ("tie", "pants, trousers, shirt"),
    "The fruit of the wild blackberry ripens in late summer.": (
        "blackberry",
        "cranberries, maple, vaccinium",
    ),
    "Many users read their email on a BlackBerry or another phone.": (
        "blackberry",
        "smartphones, sap, microsoft",
    ),
    "The shell has an explosive head that is used against tanks.": ("head", "venter, thorax, neck"),
    "His head was shaved and his beard was cut short.": ("head", "shaved, thatcher, loki"),
    "The president named a general as head of the new army.": ("head", "multi-party, appoints, unicameral"),
}
