"""Words that announce a number, in English and the larger European and Asian languages."""


def listed(entries: str) -> frozenset[str]:
    """Entries are parted by white space. An underscore stands for a space within one."""
    return frozenset(entry.replace("_", " ") for entry in entries.split())


CUES = {
    "phone": listed("""
        phone phones telephone tel mobile cellphone cell_phone landline fax whatsapp whats_app msisdn hotline
        phonenumber caller_id callback wa_me viber hit_me_up call_me text_me reach_me ring_me contact_number
        my_no new_no
        my_number his_number her_number my_cell cell_number telefon telefonnummer handy handynummer rufnummer
        mobil mobilnummer festnetz téléphone tél portable teléfono telefono móvil movil celular cellulare
        telefone telemóvel telefoon telefoonnummer mobiel tlf puhelin puhelinnumero telefonu komórka телефон
        телефона телефону тел τηλέφωνο هاتف هاتفي फोन 電話 电话 手机 手機 携帯 전화 휴대폰 연락처 โทร"""),
    "card": listed("""
        card cards creditcard cardnumber cc ccn visa mastercard amex maestro debit kreditkarte kartennummer
        karte carte tarjeta carta cartão cartao kaart karty карта карты カード 信用卡 卡号 카드"""),
    "card_code": listed(
        "cvv cvc csc security_code sec_code card_verification on_the_back three_digits prüfziffer cryptogramme"
    ),
    "bank": listed("""
        iban bban bank banking bank_account account_number account_no acct acc a_c routing aba sort_code bsb
        clabe transit_number rtn bankgiro plusgiro cbu girokonto kontonr tilinumero hesap rekeningnr checking
        savings konto kontonummer bankkonto blz bankleitzahl compte rib cuenta conto conta agência rekening
        rekeningnummer konta účtu účet счет счёт счета 口座 账号 账户 帳號 계좌"""),
    "id": listed("""
        ssn social_security social_insurance national_insurance nino ni_number national_id national_identity
        tax_id tax_number tax_file tax_identification tax_reference tax_code taxpayer itin tfn utr vat gstin
        passport passports driver_license drivers_license driver_s_license driver_licence drivers_licence
        driver_s_licence driving_licence driving_license license_number licence_number license_no licence_no
        id_card identity_card identity_number id_number identification_number government_id state_id personal_id
        voter_id green_card residence_permit resident_permit work_permit visa_number medicare medicaid nhs
        health_card aadhaar aadhar pan_card nric hkid emirates_id steuer_id steuernummer
        steueridentifikationsnummer idnr personalausweis ausweis ausweisnummer personalausweisnummer reisepass
        reisepassnummer passnummer führerschein führerscheinnummer sozialversicherungsnummer ahv passeport
        sécurité_sociale permis_de_conduire numéro_fiscal nir dni nie_number nif pasaporte cédula curp
        seguridad_social codice_fiscale passaporto patente partita_iva cpf cnpj passaporte cnh bsn
        burgerservicenummer paspoort rijbewijs personnummer fødselsnummer cpr henkilötunnus pesel paszport
        rodné_číslo kimlik паспорт cuit cuil cnic nik npwp nin bvn ohip mykad cccd oib jmbg cnp egn amka afm
        svnr rrn ppsn ktp iqama uscis alien_number travel_document resident_card member_id insurance_number
        insurance_id health_number drivers_lic driver_s_lic driver_lic dl_number dl_no permis
        philhealth sss teudat_zehut
        licencia_de_conducir carta_d_identità carte_d_identité carte_vitale cartão_de_cidadão prawo_jazdy
        körkort ehliyet pasaport паспорта инн снилс パスポート マイナンバー 免許 身份证 身分證 护照 주민등록 여권"""),
    "postcode": listed(
        "zip zipcode zip_code postcode post_code postal_code plz postleitzahl code_postal código_postal cep"
    ),
    # Numbers that look like identifiers and are kept.
    "other": listed("""
        order orders invoice ticket tracking shipment parcel booking reservation confirmation receipt reference
        ref transaction txn case issue bug pr po sku isbn ean upc gtin part model serial version release build
        commit sha hash checksum revision run job pid port line timestamp ts epoch time date seed count total
        amount balance price cost size offset limit flight item product batch lot request trace quote claim rma
        fedex fed_ex ups usps dhl awb waybill consignment meeting_id doi cve error aws_account bestellung
        bestellnummer rechnung rechnungsnummer auftrag commande facture pedido factura ordine fattura заказ 注文
        订单 주문"""),
}

# Ordinary words too, so they count only near the value, and for a longer value.
WEAK_CUES = {
    "phone": listed("""
        call calls called calling ring dial text texted sms message messages reach reached reachable contact
        cell mob ph office desk home work voicemail answering signal telegram ruf anrufen erreichbar erreichen
        appelle appelez joignable llama llámame llamar chiama chiamami ligue liga bel zadzwoń звоните позвони"""),
    "number": listed("number numbers nummer numéro número numero numer номер"),
    "bank": listed("account transit deposit wire sort salary payee beneficiary transfer"),
    "id": listed("license licence dl ein tin sin pan nie nip rut rg pps abn ird social my_id his_id her_id"),
    "other": listed("id ids uid code address number_of"),
}

# Before a number these mean a phone only as its label ("Home: 555 0134"), since they are places too.
PLACES = listed("office desk home work")
# Words that may stand between a label and its value.
LABEL_FILLERS = listed("""
    number numbers no nr num n id is was are s it its the my nummer numéro número numero de ist lautet est es
    è é""")
# Words that carry a cue on from one value to the next.
LIST_FILLERS = listed("or and also home work office evenings alt oder und ou et o y e")

MEASURES = listed("""
    ms ns sec secs second seconds min mins minute minutes hour hours hr hrs day days week weeks month months AM
    PM year years night nights am pm k kb mb gb tb byte bytes bit bits km kg cm mm mile miles meter meters metre
    metres feet foot ft yard yards block blocks percent times rows records lines tokens users people items units
    points steps views requests files installs downloads followers customers visitors residents dollars euros
    pounds yen usd eur gbp jpy inr chf uhr""")
