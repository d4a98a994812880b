#include "io/http/certificate.h"

#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include <memory>

#include "base/error.h"

namespace evenkeel::io {
namespace {

constexpr long kSecondsPerDay = 86'400;
/// The key never leaves the process, and goes when that ends.
constexpr long kLifetime = 3650 * kSecondsPerDay;

template <typename Write>
std::string pem_of(Write write) {
  const std::unique_ptr<BIO, decltype(&BIO_free)> buffer(BIO_new(BIO_s_mem()), BIO_free);
  if (!buffer || write(buffer.get()) != 1) return {};
  char* text = nullptr;
  const long size = BIO_get_mem_data(buffer.get(), &text);
  return {text, static_cast<std::size_t>(size)};
}

}  // namespace

Certificate self_signed(const std::string& host) {
  const bool is_address =
      host.find(':') != std::string::npos || host.find_first_not_of("0123456789.") == std::string::npos;
  const std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)> key(EVP_EC_gen("P-256"), EVP_PKEY_free);
  const std::unique_ptr<X509, decltype(&X509_free)> own(X509_new(), X509_free);
  const std::unique_ptr<X509_EXTENSION, decltype(&X509_EXTENSION_free)> names(
      X509V3_EXT_conf_nid(nullptr, nullptr, NID_subject_alt_name,
                          ((is_address ? "IP:" : "DNS:") + host).c_str()),
      X509_EXTENSION_free);
  X509* made = own.get();
  const bool done =
      key && own && names && X509_set_version(made, X509_VERSION_3) == 1 &&
      ASN1_INTEGER_set(X509_get_serialNumber(made), 1) == 1 &&
      X509_gmtime_adj(X509_getm_notBefore(made), -kSecondsPerDay) != nullptr &&
      X509_gmtime_adj(X509_getm_notAfter(made), kLifetime) != nullptr &&
      X509_NAME_add_entry_by_txt(X509_get_subject_name(made), "CN", MBSTRING_ASC,
                                 reinterpret_cast<const unsigned char*>("evenkeel"), -1, -1, 0) == 1 &&
      X509_set_issuer_name(made, X509_get_subject_name(made)) == 1 && X509_set_pubkey(made, key.get()) == 1 &&
      X509_add_ext(made, names.get(), -1) == 1 && X509_sign(made, key.get(), EVP_sha256()) > 0;
  if (!done)
    throw InputError("cannot make a certificate for \"" + host + "\". Check that this is a host's name.");
  return {pem_of([&](BIO* into) { return PEM_write_bio_X509(into, made); }), pem_of([&](BIO* into) {
            return PEM_write_bio_PrivateKey(into, key.get(), nullptr, nullptr, 0, nullptr, nullptr);
          })};
}

}  // namespace evenkeel::io
