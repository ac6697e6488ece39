"""A wordnet in WN-LMF with an extension, and an Open Multilingual Wordnet file for `tiny_wordnet`."""

HEAD = """<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE LexicalResource SYSTEM "http://globalwordnet.github.io/schemas/WN-LMF-1.1.dtd">
"""
BODY = """<LexicalResource xmlns:dc="https://globalwordnet.github.io/schemas/dc/">
<Lexicon id="oewn" label="Tiny" language="en" email="" license="" version="2024">
  <LexicalEntry id="goose"><Lemma writtenForm="goose" partOfSpeech="n"/><Form writtenForm="geese"/>
    <Sense id="oewn-goose__1.05.00.." synset="bird"><Count>4</Count></Sense>
    <Sense id="goose-2" synset="fool" dc:identifier="goose%1:18:00::">
      <SenseRelation relType="derivation" target="silly-1"/></Sense>
  </LexicalEntry>
  <LexicalEntry id="silly"><Lemma writtenForm="silly" partOfSpeech="s"/><Sense id="silly-1" synset="daft"/>
  </LexicalEntry>
  <Synset id="bird" ili="" partOfSpeech="n"><Definition>a big bird</Definition>
    <Example>it honks</Example></Synset>
  <Synset id="fool" ili="" partOfSpeech="n"><Definition>a naïve person</Definition>
    <SynsetRelation relType="also" target="bird"/></Synset>
  <Synset id="daft" ili=""/>
</Lexicon></LexicalResource>
"""
LMF = HEAD + BODY
EXTENSION = """<LexicalResource>
<LexiconExtension id="more" label="More" language="en" email="" license="" version="1">
  <Extends ref="oewn" version="2024"/>
  <ExternalLexicalEntry id="goose"><ExternalSense id="goose-2"><Count>2</Count></ExternalSense>
    <Sense id="goose-3" synset="iron"/></ExternalLexicalEntry>
  <Synset id="iron" ili="" partOfSpeech="n"><Definition>a tailor's iron</Definition></Synset>
  <ExternalSynset id="daft"><Definition>foolish</Definition></ExternalSynset>
</LexiconExtension></LexicalResource>
"""
TAB = """# Tiny\tfra\t\tnobody's
00001000-n\tfra:lemma\tberge
00001300-n\tfra:lemma\tberge
00001300-n\tfra:lemma\tbord_de_mer
00001300-n\tfra:def\t0\tla côte
00001300-n\teng:def\t0\tthe coast
00001300-n\tfra:exe\t0\tsur la berge
00001500-n\tfra:lemma\tGAP!
00001600-n\tfra:lemma\tberge
00002800-s\tfra:lemma\tapte
"""
