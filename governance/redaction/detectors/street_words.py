"""The vocabulary of postal addresses."""

from governance.redaction.detectors.vocabulary import CUES, listed

# After the name: "12 Baker Street".
STREET = listed("street st road rd avenue ave boulevard blvd crescent terrace parkway pkwy highway hwy ln str marg")
# The same, but common words too, so they count only with a capital.
STREET_IF_CAPITALISED = listed("""
    lane drive dr way court ct place pl square sq close circle cir gardens grove row walk mews parade plaza trail
    loop alley quay wharf embankment esplanade turnpike pike expressway freeway crossing heights hill park ridge
    green rise view vale circus cres ter trl tce gdns bypass causeway path cove creek harbor harbour junction
    manor meadows estate landing nagar colony chowk garden village vista track gateway promenade boardwalk circuit
    concourse crest glen grange knoll lanes mall motorway oval pass passage run springs valley wynd brae croft
    bend chase common commons fields flats ridgeway skyway spur trace hollow side point pointe bluff canyon
    glade grn hills lake oaks pines ranch shores summit woods yard bank meadow mead mount approach arcade cl pde""")
# Before the name: "12 rue de Rivoli", "Calle Mayor 5".
STREET_FIRST = listed("""
    rue avenue av avda avenida avinguda boulevard bd bulevar bulevardul chemin impasse allée quai cours calle
    carrer carrera carretera camino paseo passeig calzada rambla rua rúa travessa praça estrada rodovia alameda
    viale vicolo piazza piazzale corso strada ul ulica aleja aleje náměstí trg jalan jl ул улица проспект пр
    переулок вул вулиця pasaje diagonal transversal ruta площа провулок узвіз cuesta glorieta ronda callejón
    circuito privada viaducto rotonda contrada borgo piazzetta lungomare estrada beco praceta viela vereda quadra
    rang plac osiedle aleea calea soseaua șoseaua drumul intrarea gg пер наб набережная шоссе ш бульвар бул алл
    cerrada andador prolongación сквер đường phố jln lorong площадь шосе ulitsa prospekt
    οδός λεωφόρος λεωφ شارع רחוב""")
STREET_FIRST_IF_CAPITALISED = listed("via place plaza largo route al gang")
# Between the name and the number: "Berliner Straße 5".
STREET_BEFORE_NUMBER = listed("""
    straße strasse str weg platz allee gasse damm ufer chaussee straat laan gata gatan väg vägen vei veien vej
    allé terrasse plads katu tie tänav põik tee mnt iela gatvė utca út útja tér körút rkp cesta ulice třída
    caddesi cad cd sokak sok sk nám bulevardi mahallesi mah bulvarı улица проспект""")
# Endings that make one word a street: "Hauptstraße 5".
STREET_ENDINGS = tuple(
    listed("""
    straße strasse str weg platz allee gasse damm ufer graben steig markt straat laan plein gracht kade dijk
    singel dreef gatan gata vägen väg gränd torget veien vegen vei vej gade stræde vænget stræti straeti braut
    vegur katu broadway vollen brücke bakken ntie steeg -ring baan pad stigen stien kuja polku""")
)
UNIT = listed("apt apartment suite ste flat apto appt quận phường")
UNIT_IF_IN_ADDRESS = listed("""
    phase oficina dto буд unit floor fl room rm building bldg block blk level lot no nr nº sector plot house piso
    planta depto dpto andar sala int interno bât bâtiment étage etage wohnung whg top lok kat daire д дом кв корп
    офис стр к studio puerta edif appartamento piano bl sc ap # villa cottage tower towers lodge mansions
    apartments residency farm rr kv erf warehouse casa torre bloco lote""")
BOX = listed("box bp cp pmb psc cmr")
POST_BOX = listed("postbox postfach postbus postboks postilokero apartado")
BEFORE_BOX = listed("po p o gpo post office")
# States and provinces of the United States, Canada and Australia, as they stand before a postcode.
REGIONS = listed("""
    AL AK AZ AR CA CO CT DC DE FL GA HI IA IL IN KS KY LA MA MD ME MI MN MO MS MT NC ND NE NH NJ NM NV NY OH OK OR
    PA RI SC SD TN TX UT VA VT WA WI WV WY AB BC MB NB NL NS ON QC SK NSW VIC QLD TAS NT ACT PR""")
MILITARY_POST = listed("apo fpo dpo")
PARTICLES = listed("""
    de del della delle dei degli di da do dos das du des la le les las los el al van von der den ten ter op aan am
    im sur sous upon na nad pod u y i z bis г""")
# The number after one of these is neither a house's nor a postcode.
NUMBERED_THINGS = (CUES["other"] - {"lot"}) | listed("""
    chapter page figure table section step sprint top week day season episode round grade class stage tier chrome
    firefox worker process thread jira bugzilla github gitlab option rule article volume python java node windows
    ios android iphone http status sqlstate exit terminal platform seat team group""")
# With no number, these name an industry or a show and nobody's home.
FAMOUS_STREETS = listed("wall_street sesame_street fleet_street downing_street abbey_road madison_avenue silk_road")
# A full stop after one of these does not end the sentence.
ABBREVIATIONS = listed("""
    st rd ave blvd dr ln ct pl sq hwy str av avda bd ul al jl apt apto appt ste fl rm bldg no nr mt ft cad cd sok
    sk jr sr mah depto dto буд cl cr tr nám gg edif bl sc ap os пер наб бул алл стр ст rkp mnt lok int dpto ул пр
    вул кв корп λεωφ co col izq izda dcha esq urb fracc opp ste dept ctra pza chem πλ kv brgy""")
# Words that are never part of a place's name unless a street word follows.
STOP_WORDS = listed("""
    a about after again all also an and any are around as ask at be because been before behind best between but by
    call can cheers come could dear did do does down during each email every fax for from get go had has have he
    hello her here hi his how i if in instead into is it its just last let like may me mobile more my near next
    not now of off on once one only opposite or other our out over past per phone please regards right she should
    since sincerely so some still tel than thank thanks that the their them then there these they this those
    through till to today tomorrow tonight too two under until up us was way we were what when where which while
    who why will with would yesterday yet you your monday tuesday wednesday thursday friday saturday sunday
    january february march april june july august september october november december i'm i'll i'd i've it's we're
    we'll that's don't order invoice ticket tracking serial version build ref refs rfc iso issue error total
    amount quantity qty id und ist bitte danke ich wir et merci je por con gracias""")
# Parts of towns and countries, and kinds of building, which name no street but stand in addresses.
LOCALITIES = listed("""
    district ward city town township county province region región regione provincia prefecture state municipality
    village island bay beach suburb colonia col barrio bairro urbanización fraccionamiento condominio condominium
    condominiums residence residences résidence residencial edificio edifício torre bloco lote manzana barangay brgy
    subdivision taman kampung kelurahan kecamatan mahallesi layout enclave society vihar extension erf ku shi gu dong
    lieu oblast область район co upper lower north south east west norte sur sul este oeste km""")
# Countries and large cities, each by the one word of its name that tells.
PLACES = listed("""
    argentina australia austria bangladesh belgium brasil brazil bulgaria canada chile china colombia croatia czechia
    denmark deutschland ecuador egypt england españa estonia ethiopia finland france germany ghana greece guatemala
    hungary iceland india indonesia iran iraq ireland israel italia italy jamaica japan jordan kenya korea kuwait
    latvia lebanon lithuania malaysia mexico méxico morocco nepal netherlands nigeria norway oman pakistan panama peru
    perú philippines poland portugal qatar romania russia rwanda arabia scotland serbia singapore slovakia slovenia
    spain lanka sweden switzerland taiwan tanzania thailand tunisia turkey türkiye uae uganda uk ukraine uruguay usa
    rica venezuela vietnam wales zambia zealand zimbabwe africa california texas florida ohio illinois virginia ontario
    abuja accra ababa amman amsterdam ankara athens atlanta auckland aviv baku bangalore bangkok barcelona beijing
    beirut belfast belgrade bengaluru berlin birmingham bogota bogotá boston brisbane bristol brooklyn brussels
    bucharest budapest aires cairo calgary caracas cardiff casablanca cdmx cebu chennai chicago colombo copenhagen
    cork dakar dallas delhi denver dhabi dhaka doha dubai dublin durban edinburgh frankfurt geneva glasgow guadalajara
    guangzhou gurgaon haifa hamburg hanoi helsinki houston hyderabad islamabad istanbul jakarta janeiro jeddah
    jerusalem johannesburg kampala karachi kathmandu kigali kolkata kong kowloon kraków kyiv kyoto lagos lahore leeds
    lima lisboa lisbon liverpool london lumpur lusaka lyon madrid makati manchester manila marseille medellín
    melbourne miami milan milano minh monterrey montevideo montreal moscow mumbai munich münchen muscat nairobi noida
    osaka oslo ottawa paris paulo perth porto prague praha pretoria pune quezon quito riga riyadh roma rome rotterdam
    santiago seattle seoul shanghai sharjah shenzhen sofia stockholm sydney taipei tallinn tbilisi tehran tokyo toronto
    tunis valencia vancouver vienna vilnius warsaw warszawa wellington wien york zagreb zurich zürich angeles""")
